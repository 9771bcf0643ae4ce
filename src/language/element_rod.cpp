#include "language/element_rod.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace appell::language {
namespace {

using namespace algebra;
using flexible::Strain;

constexpr int max_elements = 2000;
/// Of one element, in radians. At a right angle its three turns would lock, as a gimbal's do.
constexpr double max_element_turn = 1.5;
/// The least root of cos b cosh b = −1, squared: a cantilever's lowest frequency, where EI, its density and length
/// are 1.
constexpr double cantilever_frequency = 3.516015268500151;
/// The share of an element within which a section is at its end.
constexpr double node_rounding = 1e-9;

/// With the axis of each, in the order in which the first element turns.
constexpr std::array<Strain, 3> rod_turns = {Strain::twist, Strain::about_y, Strain::about_z};

bool is_reversed(int element) { return element % 2 == 1; }

}  // namespace

ElementRod::ElementRod(const Statement& statement, const Keys& keys, Scope& scope, model::Model& model,
                       std::set<std::string>& frozen)
    : BeamBody(statement, keys, scope, model, frozen),
      count_(count(keys, "elements", 0, 1, max_elements)),
      step_(length_ / count_) {
  add_coordinates(isize(strains_) * count_);
  add_pieces();
}

Expr ElementRod::strain(Strain kind, int element) const {
  const auto found = std::ranges::find(strains_, kind);
  return found == strains_.end() ? 0 : eta_[(found - strains_.begin()) * count_ + element];
}

ElementRod::Bend ElementRod::bend(int element, Expr share) const {
  Bend result{share * strain(Strain::stretch, element), 0, {}};
  for (int k = 0; k < isize(rod_turns); ++k) {
    if (const Expr angle = share * strain(rod_turns[k], element); !angle.is_zero())
      result.rotate.push_back(model::turn_about(identity()[k], angle));
  }
  if (!is_reversed(element)) return result;
  std::swap(result.stretch_before, result.stretch_after);
  std::ranges::reverse(result.rotate);
  return result;
}

ElementRod::Station ElementRod::within(int element, Expr share) const {
  const auto [before, after, rotate] = bend(element, share);
  const Expr half = share * step_ / 2;
  return {Vec3{half + before, 0, 0} + model::matrix_of(rotate) * Vec3{half + after, 0, 0}, rotate};
}

/// They lie straight until the whole model is read, as the sections do.
void ElementRod::add_pieces() {
  first_body_ = isize(model_.bodies);
  const auto add = [this](const char* kind, int piece, int parent, Expr shift) {
    model_.frames.push_back({fmt::format("{}.{}[{}]", name, kind, piece), span, parent, {shift, 0, 0}, {}});
    return isize(model_.frames) - 1;
  };
  pieces_.reserve(count_ + 1);
  for (int piece = 0; piece <= count_; ++piece) {
    int parent = piece == 0 ? frame : pieces_.back();
    Expr shift = piece == 0 ? 0 : piece_length(piece - 1);
    if (piece > 0 && !bend(piece - 1, 1).stretch_after.is_zero())
      parent = add("bend", piece, parent, std::exchange(shift, 0));
    pieces_.push_back(add("piece", piece, parent, shift));
    const Expr length = piece_length(piece), across = density_ * pow(length, 3) / 12;
    model::Body& body = model_.bodies.emplace_back(model::Body{
        pieces_.back(), density_ * length, {length / 2, 0, 0}, diagonal({polar_ * length, across, across})});
    body.is_piece = true;
  }
}

void ElementRod::place_pieces() {
  poses_.reserve(count_ + 1);
  poses_.emplace_back(Vec3{}, identity());
  for (int element = 0; element < count_; ++element) {
    const auto [before, after, rotate] = bend(element, 1);
    model::Frame& piece = model_.frames[pieces_[element + 1]];
    model::Frame& turning = after.is_zero() ? piece : model_.frames[piece.parent];
    turning.at[0] += before;
    turning.rotate = rotate;
    piece.at[0] += after;
    const auto [p, R] = poses_.back();
    const Mat3 turned = R * model::matrix_of(rotate);
    poses_.emplace_back(p + R * turning.at + turned * Vec3{after, 0, 0}, turned);
  }
}

void ElementRod::add_mass_properties(model::Flexible& body) const {
  const auto centre_of = [this](int piece) {
    return poses_[piece].first + poses_[piece].second * model_.bodies[first_body_ + piece].com;
  };
  Vec3 com;
  for (int piece = 0; piece <= count_; ++piece) com = com + piece_length(piece) / length_ * centre_of(piece);
  body.points = {{density_ * length_, com, {}}};
  for (int piece = 0; piece <= count_; ++piece) {
    const model::Body& own = model_.bodies[first_body_ + piece];
    const Mat3 &R = poses_[piece].second, arm = skew(centre_of(piece) - com);
    body.inertia = body.inertia + R * own.inertia * transpose(R) - own.mass * (arm * arm);
  }
}

/// Each damper is its spring times one time, which gives the lowest mode its ratio.
void ElementRod::add_springs(model::Flexible& body) {
  Expr slowest;  // one over that mode's frequency, squared
  for (const auto& [kind, rigidity] : rigidities_) {
    const bool bends = kind == Strain::about_y || kind == Strain::about_z;
    const Expr reach = bends ? pow(length_, 2) / real(cantilever_frequency) : length_ * real(2 / std::numbers::pi);
    const Expr own = pow(reach, 2) * (kind == Strain::twist ? polar_ : density_) / rigidity;
    slowest = slowest.is_zero() ? own : make(Op::max, {slowest, own});
  }
  Expr energy, loss;
  body.modes.resize(eta_.size());
  for (int k = 0; k < isize(eta_); ++k) {
    body.modes[k].eta = eta_[k];
    const Expr stiffness = body.modes[k].stiffness = rigidities_.at(strains_[k / count_]) / step_;
    energy += stiffness * pow(eta_[k], 2) / 2;
    loss += stiffness * pow(prime(eta_[k]), 2);
  }
  model_.potentials.push_back({"", span, {energy}});
  loss = damping_ * sqrt(slowest) * loss;
  if (!loss.is_zero()) model_.dissipations.push_back({"", span, {loss}});
}

void ElementRod::add_limits() {
  Exprs turns(count_), shortenings(count_);
  for (int element = 0; element < count_; ++element) {
    for (const Strain kind : rod_turns) turns[element] += pow(strain(kind, element), 2);
    shortenings[element] = -strain(Strain::stretch, element) / step_;
  }
  add_limit(turns, max_element_turn * max_element_turn,
            fmt::format("an element of '{}' turns by more than {} rad", name, max_element_turn),
            "give it more 'elements', or check its stiffness and the loads");
  add_limit(shortenings, 1, fmt::format("an element of '{}' is pressed to no length", name),
            "check its EA and the loads");
}

void ElementRod::reduce(const Loaded& loaded) {
  place_pieces();
  model::Flexible body;
  body.frame = frame;
  body.is_rod = true;
  add_mass_properties(body);
  add_springs(body);
  body.axis = [this](double share) { return axis_at(share); };
  model_.flexibles[index] = std::move(body);
  add_limits();
  for (const auto& [s, member] : sections_) {
    if (loaded.frames[member.index]) loaded_sections_.insert(member.index);
    place_section(s, member.index);
  }
}

std::pair<int, Expr> ElementRod::element_at(double share) const {
  const double place = std::clamp(share, 0.0, 1.0) * count_;
  const int element = static_cast<int>(place + node_rounding);
  return {element, place - element < node_rounding ? 0 : real(place - element)};
}

Vec3 ElementRod::axis_at(double share) const {
  const auto [element, rest] = element_at(share);
  const auto& [p, R] = poses_[element];
  return p + R * (to_node(element) + (rest.is_zero() ? Vec3{} : within(element, rest).at));
}

Vec3 ElementRod::deflection() const { return axis_at(1) - Vec3{length_, 0, 0}; }

/// A section whose element is known rides on a piece, which keeps the work for its load in proportion to the elements.
void ElementRod::place_section(Expr s, int member) {
  model::Frame& section = model_.frames[member];
  const auto ride = [&](int element, Expr share) {
    const Station station = share.is_zero() ? Station{} : within(element, share);
    std::tie(section.parent, section.at, section.rotate) =
        std::tuple(pieces_[element], to_node(element) + station.at, station.rotate);
  };
  if (const std::optional<double> share = flexible::fixed_share(s, length_))
    return std::apply(ride, element_at(*share));
  const bool may_freeze = !moves(s) && loaded_sections_.contains(member);
  if (const std::optional<double> share = may_freeze ? frozen_value(s / length_) : std::nullopt;
      share && std::isfinite(*share)) {
    const int element = std::min(element_at(*share).first, count_ - 1);
    return ride(element, s / step_ - element);
  }
  // Any other has its share of each element: all of those behind it, and none of those ahead.
  section.at = {};
  Mat3 R = identity();
  for (int element = 0; element < count_; ++element) {
    const Station station = within(element, make(Op::min, {make(Op::max, {s / step_ - element, 0}), 1}));
    section.at = section.at + R * station.at;
    R = R * model::matrix_of(station.rotate);
    section.rotate = model::compose(std::move(section.rotate), station.rotate);
  }
}

}  // namespace appell::language
