#include "runtime/time_stepper.h"

#include <algorithm>
#include <cmath>

#include "runtime/contact_states.h"

namespace appell::runtime {
namespace {

using Kind = ContactPoint::Kind;

/// A point stays near while its gap is within what it could close in so many steps.
constexpr double near_steps = 4;
/// Over this share of a step a gap's slope is taken.
constexpr double probed_share = 1e-3;
/// A point passes by if it keeps this share of its gap where that slope would have closed it.
constexpr double passing_share = 0.5;
/// An approach bounces if it is faster than what the loads give in so many steps.
constexpr double bouncing_steps = 2;
/// Friction that keeps this share of its limit in hand is stuck.
constexpr double sticking_share = 1e-6;
/// A rim lies flat below this tilt, and what it could tilt by in a step.
constexpr double flat_rim_tilt = 1e-3;
constexpr int most_widenings = 4;

}  // namespace

TimeStepper::TimeStepper(Dynamics& dynamics, Workspace& workspace, const std::vector<bool>& engaged,
                         std::vector<bool> idle)
    : dynamics_(dynamics),
      workspace_(workspace),
      rows_(dynamics.contacts().rows),
      engaged_(engaged),
      positions_(isize(workspace.system().model.positions)),
      n_(isize(workspace.system().velocities)),
      memories_(rows_.points.size()),
      gaps_(memories_.size()),
      falls_(memories_.size()),
      rates_(workspace.state().size()),
      last_push_(n_) {
  dynamics.mobility();
  for (int i = 0; i < isize(memories_); ++i) memories_[i].is_idle = idle[i];
  for (const Touch& touch : dynamics.contacts().touches())
    memories_[touch.point].sticks = touch.state == ContactState::stuck;
  Exprs tilts;
  for (const model::Contact& contact : workspace.system().model.contacts) {
    for (int k = 0; contact.rim && k < 2; ++k)
      tilts.push_back(workspace.system().kinematics.resolve(contact.rim->tilt[k]));
  }
  if (!tilts.empty()) rim_tilts_ = workspace.compile_lazily(tilts);
}

void TimeStepper::drift(double time) {
  dynamics_.mobility().displace(v(), time);
  workspace_.values[0] += time;
}

/// The loads read the velocities and the states of the step's middle, as a first solve foretells them. Leaves the
/// workspace at the middle, with the velocities of the start.
bool TimeStepper::accelerate(double t, double h, Vector& y) {
  workspace_.load(t, y);
  drift(h / 2);
  std::copy_n(workspace_.values.begin() + 1, positions_, y.begin());
  if (!dynamics_.free_rates(t + h / 2, y, rates_)) return false;
  middle_ = y;
  for (int i = positions_; i < isize(y); ++i)
    middle_[i] += h / 2 * (rates_[i] + (i < positions_ + n_ ? last_push_[i - positions_] : 0));
  if (!dynamics_.free_rates(t + h / 2, middle_, rates_)) return false;
  std::copy_n(y.begin() + positions_, n_, v());
  return true;
}

/// Gives what `read` finds after this time at these velocities.
template <class Read>
auto TimeStepper::ahead(double time, const Vector& velocities, Read read) {
  here_.assign(workspace_.values.begin(), workspace_.values.begin() + 1 + positions_);
  dynamics_.mobility().displace(velocities.data(), time);
  workspace_.values[0] += time;
  const auto found = read();
  std::ranges::copy(here_, workspace_.values.begin());
  return found;
}

/// Adds those whose gap would close within a step, at these velocities. Returns whether there are any. It goes by each
/// gap's slope, since at the step's end a thin body may be out on the other side.
bool TimeStepper::take_near_points(double nominal, const Vector& velocities) {
  if (memories_.empty()) return false;
  const double* soon =
      ahead(probed_share * nominal, velocities, [&] { return rows_.gaps()(workspace_.values.data()); });
  const std::size_t before = near_.size();
  for (int i = 0; i < isize(memories_); ++i) {
    Memory& memory = memories_[i];
    const double gap = gaps_[i], fall = (gap - soon[i]) / probed_share;
    if (gap > fall) memory.is_idle = false;
    if (gap > fall || memory.is_near || memory.is_idle) continue;
    if (const ContactPoint& point = rows_.points[i];
        point.about->is_spare && workspace_[point.contact->rim.value().flat] == 0)
      continue;
    near_.push_back(i);
    falls_[i] = fall;
  }
  const auto passes_by = [&](int i) {
    const auto gap = [&] { return rows_.evaluate(i, false).gap; };
    const bool passes =
        gaps_[i] > 0 && ahead(nominal * gaps_[i] / falls_[i], velocities, gap) > passing_share * gaps_[i];
    memories_[i].is_near = !passes;
    return passes;
  };
  near_.erase(std::remove_if(near_.begin() + static_cast<std::ptrdiff_t>(before), near_.end(), passes_by), near_.end());
  for (std::size_t k = before; k < near_.size(); ++k) rows_.evaluate(near_[k], false);
  if (near_.size() > before) std::ranges::sort(near_);
  return near_.size() > before;
}

/// Whether it would close its gap within the step, at more speed than its loads give it.
bool TimeStepper::strikes(int i, double nominal) const {
  const ContactPoint& point = rows_.points[i];
  if (!point.is_one_sided() || memories_[i].forces[0] > 0) return false;
  const double pull = std::max(-point.G.row_times(0, rates_.data() + positions_), 0.0);
  return point.gap + nominal * (point.rates[0] - nominal * pull) <= 0 &&
         -point.rates[0] > bouncing_steps * nominal * pull;
}

/// A point that strikes, and has a restitution, takes its impact now.
void TimeStepper::bounce(double nominal) {
  std::vector<Striker> strikers;
  const auto bounces = [&](int i) { return rows_.points[i].restitution > 0 && strikes(i, nominal); };
  if (std::ranges::none_of(near_, bounces)) return;
  for (const int i : near_) {
    const ContactPoint& point = rows_.points[i];
    if (bounces(i) || (point.is_rigid() && (memories_[i].forces[0] != 0 || point.gap <= 0)))
      strikers.push_back({i, 0, !bounces(i)});
  }
  Impact impact(dynamics_, workspace_);
  impact.resolve(strikers, true);
  if (impact.softened != nullptr) softened = impact.softened;
  for (const Striker& striker : strikers) {
    if (!striker.is_plastic && striker.impulses > 0) struck.push_back(striker.point);
  }
  for (const int i : near_) rows_.evaluate(i, false);
}

/// `free_` has the change of the velocities without contacts.
void TimeStepper::pose(double h, double nominal) {
  G_.clear(n_);
  problem_.cones.clear();
  problem_.rates.clear();
  impulses_.clear();
  cones_.clear();
  for (int j = 0; j < n_; ++j) free_[j] = 0;
  bool presses = false;
  for (const int i : near_) {
    const ContactPoint& point = rows_.points[i];
    if (point.kind() != Kind::compliant || point.gap >= 0) continue;
    point.G.add_row(0, h * point.pressure, free_.data());
    presses = true;
  }
  if (presses) dynamics_.mobility().respond(free_.data());
  for (int j = 0; j < n_; ++j) free_[j] += h * rates_[positions_ + j];

  for (const int i : near_) {
    const ContactPoint& point = rows_.points[i];
    Memory& memory = memories_[i];
    const int first = G_.rows();
    const double coefficient = std::max({0.0, point.friction, memory.sticks ? point.static_friction : 0});
    const bool is_apart = point.kind() == Kind::compliant && point.gap >= 0;
    point.add_cone(point.is_rigid(),
                   point.is_rigid() ? coefficient
                   : is_apart       ? 0
                                    : h * coefficient * point.pressure,
                   G_, problem_);
    cones_.push_back(G_.rows() > first ? isize(problem_.cones) - 1 : -1);
    for (int row = first; row < G_.rows(); ++row)
      impulses_.push_back(h * memory.forces[row - first + (point.is_rigid() ? 0 : point.first_slip)]);
    // Friction makes an impact in two parts differ from one, however short the step. So what strikes stops at once.
    memory.lands = strikes(i, nominal);
    if (point.is_one_sided() && !memory.lands) problem_.rates[first] += std::max(point.gap, 0.0) / nominal;
    if (point.order == 2) problem_.rates[first] = h * rows_.evaluate(i, true).biases[0];
  }
  for (const int j : locked) {
    problem_.cones.push_back({G_.rows(), 0, 0, 0, false});
    G_.add(j, 1);
    G_.end_row();
    problem_.rates.push_back(v()[j]);
    impulses_.push_back(0);
  }
  for (int row = 0; row < G_.rows(); ++row) problem_.rates[row] += G_.row_times(row, free_.data());
  dynamics_.mobility().pose(G_, problem_);
}

/// Leaves the change of the velocities in `w_`. The impulses may drive other points in, which then join the rest.
void TimeStepper::solve(double h, double nominal) {
  dynamics_.mobility().factor();
  for (int round = 0;; ++round) {
    pose(h, nominal);
    problem_.relax(impulses_, w_);
    // The next step mends what the sweeps leave of a force, but not of an impact.
    const bool lands = std::ranges::any_of(near_, [&](int i) { return memories_[i].lands; });
    if (lands && problem_.is_small() && problem_.solve(impulses_)) problem_.changes(impulses_, w_);
    dynamics_.mobility().finish(w_);
    for (int j = 0; j < n_; ++j) {
      w_[j] += free_[j];
      middle_[j] = v()[j] + w_[j];
    }
    if (round == most_widenings || !take_near_points(nominal, middle_)) return;
  }
}

/// Curvature leaves gaps a little below 0, and landing a little above. One sweep closes them, and gives them no speed.
void TimeStepper::lift() {
  lifting_.assign(n_, 0);
  bool lifts = false;
  for (int k = 0; k < isize(near_); ++k) {
    const ContactPoint& point = rows_.points[near_[k]];
    if (!point.is_rigid() || point.order > 0) continue;
    const int row = problem_.cones[cones_[k]].normal;
    const double gap = point.gap + problem_.rows.row_times(row, lifting_.data());
    if (gap == 0 || (gap > 0 && point.is_one_sided() && !(memories_[near_[k]].lands && impulses_[row] > 0))) continue;
    const double mobility = problem_.mobility_of(cones_[k]);
    if (mobility > 0) problem_.responses.add_row(row, -gap / mobility, lifting_.data());
    lifts = true;
  }
  if (!lifts) return;
  dynamics_.mobility().finish(lifting_);
  dynamics_.mobility().displace(lifting_.data(), 1);
}

void TimeStepper::impose(double h) {
  touches_.clear();
  for (int k = 0; k < isize(near_); ++k) {
    const ContactPoint& point = rows_.points[near_[k]];
    Memory& memory = memories_[near_[k]];
    const Cone cone = cones_[k] < 0 ? Cone() : problem_.cones[cones_[k]];
    memory.forces = {};
    if (point.first_slip > 0)
      memory.forces[0] = cone.normal >= 0 ? impulses_[cone.normal] / h : point.gap < 0 ? point.pressure : 0;
    for (int row = 0; row < cone.count; ++row) memory.forces[point.first_slip + row] = impulses_[cone.first + row] / h;
    memory.sticks =
        cone.count > 0 && cone.friction(impulses_.data()) < (1 - sticking_share) * cone.limit(impulses_.data());
    if (memory.forces[0] != 0 || point.kind() == Kind::dry || point.kind() == Kind::tie)
      touches_.push_back({near_[k], memory.sticks ? ContactState::stuck : ContactState::sliding});
  }
  dynamics_.contacts().set_touches(touches_, true);
  for (const Touch& touch : touches_) {
    const std::vector<int>& places = rows_.points[touch.point].forces;
    for (int row = 0; row < isize(places); ++row) workspace_.values[places[row]] = memories_[touch.point].forces[row];
  }
}

bool TimeStepper::step(double t, double h, double nominal, Vector& y) {
  struck.clear();
  if (!accelerate(t, h, y)) return false;
  const double* tilt = rim_tilts_.is_built() ? rim_tilts_(workspace_.values.data()) : nullptr;
  for (int number = 0; tilt != nullptr && number < isize(engaged_); ++number) {
    const std::optional<model::Contact::Rim>& rim = workspace_.system().model.contacts[number].rim;
    if (!rim) continue;
    // Its first point is the lowest, and the others can touch only where it is all but flat.
    const double size = std::hypot(tilt[0], tilt[1]);
    if (size > flat_rim_tilt || workspace_[rim->flat] == 0)
      lay_rim(workspace_, *rim, size > 0 ? std::array{-tilt[0] / size, -tilt[1] / size} : std::array{1.0, 0.0});
    tilt += 2;
  }

  if (!memories_.empty()) std::copy_n(rows_.gaps()(workspace_.values.data()), gaps_.size(), gaps_.begin());
  near_.clear();
  for (int i = 0; i < isize(memories_); ++i) {
    Memory& memory = memories_[i];
    if (!memory.is_near && rows_.points[i].distance != 1) continue;
    const ContactPoint& point = rows_.evaluate(i, false);
    const double reach = std::abs(point.rates[0]) + nominal * point.G.row_terms(0, rates_.data() + positions_);
    memory.is_near = point.kind() == Kind::tie ? engaged_[point.number]
                                               : point.kind() == Kind::dry || point.gap <= near_steps * nominal * reach;
    if (memory.is_near) near_.push_back(i);
    if (!memory.is_near) memory = {};
  }
  free_.resize(n_);
  for (int j = 0; j < n_; ++j) middle_[j] = v()[j] + h * (rates_[positions_ + j] + last_push_[j]);
  take_near_points(nominal, middle_);
  bounce(nominal);

  cones_.clear();
  w_.resize(n_);
  for (int j = 0; j < n_; ++j) w_[j] = h * rates_[positions_ + j];
  if (!near_.empty() || !locked.empty()) solve(h, nominal);
  for (int j = 0; j < n_; ++j) {
    last_push_[j] = w_[j] / h - rates_[positions_ + j];
    v()[j] += w_[j];
  }
  if (!near_.empty()) lift();
  impose(h);
  drift(h / 2);
  std::copy_n(workspace_.values.begin() + 1, positions_ + n_, y.begin());
  for (int i = positions_ + n_; i < isize(y); ++i) y[i] += h * rates_[i];
  return all_finite(y);
}

}  // namespace appell::runtime
