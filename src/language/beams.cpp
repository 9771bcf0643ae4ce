#include "language/beams.h"

#include <fmt/core.h>

#include <cmath>

#include "flexible/beam.h"

namespace appell::language {
namespace {

using namespace algebra;
using flexible::Strain;

constexpr int max_loaded_sections = 32;
/// As shares of the length: how far off an end rounding may put a section, and a run's error one that moves.
constexpr double rounded_end = 1e-12, overrun_end = 1e-9;

bool moves(Expr s) { return s.reads(all_tiers & ~tiers(Tier::parameter, Tier::branch)); }

/// The shapes depend on the sections that are loaded, so they wait for the end of the model.
class BeamBody : public Body {
 public:
  BeamBody(const Statement& statement, const Keys& keys, Scope& scope, model::Model& model,
           std::set<std::string>& frozen)
      : Body(statement, keys, scope, model, frozen), length_(positive(keys, "length")) {
    if (keys.has("GJ") && !keys.has("polar")) {
      throw Error(fmt::format("'{}' has a GJ and no polar, so nothing with inertia resists its twist", name),
                  "give polar, the inertia per length about its axis; or leave out GJ to make it rigid in twist");
    }
    for (const auto& [key, strain] : {std::pair("EIy", Strain::about_y),
                                      {"EIz", Strain::about_z},
                                      {"EA", Strain::stretch},
                                      {"GJ", Strain::twist}}) {
      if (!keys.has(key)) continue;
      strains_.push_back(strain);
      rigidities_[strain] = positive(keys, key);
    }
    modes_ = count_modes(keys, 4, 1, flexible::max_rod_polynomials);
    add_coordinates(isize(strains_) * modes_);
    density_ = positive(keys, "density", true);
    if (keys.has("polar")) polar_ = positive(keys, "polar", true);
  }

  [[nodiscard]] Vec3 centre() const override { return {length_ / 2, 0, 0}; }

  /// A point beside the beam or beyond an end rides on the nearest section.
  Site matter_at(const Vec3& place, const Vec3& /*force*/, text::Span at) override {
    Expr s = place[0];
    if (const std::optional<double> share = flexible::fixed_share(s, length_)) {
      s = *share <= 0 ? 0 : *share >= 1 ? length_ : s;
    } else if (!moves(s) && !sections_.contains(s)) {
      s = make(Op::min, {make(Op::max, {s, 0}), length_});
    }
    const int holder = s.is_zero() ? frame : section(s, "section", at).index;
    Members& members = scope_.members();
    return {holder, members.origin(holder) + members.axes(holder) * (place - Vec3{s, 0, 0})};
  }

 private:
  void reduce(const Loaded& loaded) override {
    flexible::Rod rod(strains_, use_of(loaded));
    add_coordinates(isize(rod.kinds));
    beam_ = std::make_shared<flexible::Beam>(std::move(rod), length_, rigidities_, eta_);
    model::Flexible body = beam_->body(density_, polar_, preload(loaded));
    body.axis = [beam = beam_, length = length_](double share) {
      return Vec3{real(share) * length, 0, 0} + beam->deformation_at(share).position;
    };
    add_body(std::move(body), beam_->masses(density_, polar_), beam_->stiffnesses());
    for (const auto& [s, member] : sections_) place_section(s, member.index);

    const auto [turns, stretches] = beam_->turns_and_stretches();
    Exprs squares;
    for (const Vec3& turn : turns) squares.push_back(dot(turn, turn));
    limit_deformation(squares, each([](Expr stretch) { return stretch * stretch; }, stretches));
  }

  flexible::RodUse use_of(const Loaded& loaded) {
    flexible::RodUse use{
        modes_, 0, {}, stands_still(model_, frame) && !has_loaded_member(loaded), !model_.gravity.empty()};
    std::set<double> fixed;
    for (const auto& [s, member] : sections_) {
      if (!loaded.frames[member.index]) continue;
      use.cantilever = false;
      if (const std::optional<double> share = flexible::fixed_share(s, length_)) {
        if (*share <= 0 || *share >= 1 || !fixed.insert(*share).second) continue;
        use.places.push_back(*share);
      } else if (!moves(s) && !strains_.empty()) {
        const std::optional<double> value = frozen_value(s / length_);
        if (!value) continue;  // a model that lacks the number gives only formulas
        if (std::isfinite(*value)) use.places.push_back(*value);
      }
      ++use.sections;
    }
    if (strains_.empty()) return {};
    if (use.sections <= max_loaded_sections) return use;
    throw Error(fmt::format("'{}' is past the limit of {} loaded sections", name, max_loaded_sections),
                "make it a chain of shorter beams");
  }

  flexible::Preload preload(const Loaded& loaded) {
    Members& members = scope_.members();
    const Mat3 R_BW = transpose(members.axes(frame));
    Expr pull;
    for (const auto& [s, member] : sections_) {
      if (loaded.frames[member.index])
        pull -= s / length_ * dot(R_BW[0], std::get<Vec3>(members.get(member, "reaction")));
    }
    return {pull, apparent_gravity()[0], R_BW * members.omega(frame)};
  }

  void place_section(Expr s, int member) {
    flexible::Placement placement = beam_->deformation(s);
    placement.position[0] = s + placement.position[0];
    place(member, placement);
  }

  Reference section(Expr s, const std::string& member, text::Span at) {
    if (const auto known = sections_.find(s); known != sections_.end()) return known->second;
    if (s.reads(tiers(Tier::bound)))
      throw Error("a section may not follow the variable of an integral or a continuum",
                  "take sections at listed places, with 'sum'");
    const auto within = [&](double slack) { return (s / length_ + real(slack)) * (real(1 + slack) - s / length_); };
    model_.bounds.push_back({at, fmt::format("the place of this section of '{}'", name), s, within(rounded_end), false,
                             "give one from 0 to the beam's length"});
    if (moves(s)) {
      model_.limits.push_back({at, within(overrun_end), fmt::format("this section runs off the end of '{}'", name),
                               "end the run there with an event, or keep the section on the beam with min and max"});
    }
    const Reference added = add_frame(member, {s, 0, 0}, at);
    if (beam_) place_section(s, added.index);
    return sections_[s] = added;
  }

  std::optional<Value> own_member(const Syntax& use) override {
    if (use.text == "section")
      return section(scope_.evaluate(argument(use, "s"), as_scalar, "a section's place"), "section", use.span);
    if (use.kind != Syntax::Kind::member) return std::nullopt;
    if (use.text == "tip") return section(length_, "tip", span);
    if (use.text != "deflection") return std::nullopt;
    return deferred_vector(use.text, [this] { return beam_->deformation_at(1).position; });
  }

  [[nodiscard]] std::vector<std::string> own_names() const override { return {"tip", "section", "deflection"}; }

  Expr length_, density_, polar_;
  int modes_ = 0;
  std::vector<Strain> strains_;  // in the order of their coordinates
  std::map<Strain, Expr> rigidities_;
  std::shared_ptr<const flexible::Beam> beam_;
  std::map<Expr, Reference> sections_;
};

}  // namespace

std::unique_ptr<Body> read_beam(const Statement& statement, Scope& scope, model::Model& model,
                                std::set<std::string>& frozen) {
  const Keys keys(
      statement, {"parent", "at", "rotate", "length", "density", "EA", "EIy", "EIz", "GJ", "polar", "modes", "damping"},
      scope, model);
  return std::make_unique<BeamBody>(statement, keys, scope, model, frozen);
}

}  // namespace appell::language
