#include "runtime/impact.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/complementarity.h"

namespace appell::runtime {
namespace {

using namespace algebra;

constexpr Tiers motion = tiers(Tier::time, Tier::position, Tier::velocity, Tier::state);

/// A gap cannot be moved if the constraints leave it this share of the response that it would have without them.
constexpr double least_mobility = 1e-22;
/// A gap is not closing if its rate is below this share of its terms, or that one of the fastest gap's rate.
constexpr double rate_rounding = 1e-13, resting_rate = 1e-6;
constexpr int max_rounds = 100'000;

Expr bounce_gap(mechanics::System& system, const model::Event& event) {
  const text::Sources& sources = system.model.sources;
  const Expr gap = sources.at(event.span, [&] { return system.kinematics.resolve(event.when); });
  if (const Exprs rates = symbols_of(gap, tiers(Tier::velocity, Tier::acceleration, Tier::higher)); !rates.empty()) {
    throw sources.error(event.span, fmt::format("the gap of a bounce may not read {}", rates[0].symbol().text()),
                        "write the distance to the obstacle, in coordinates and time; only a stop may read rates");
  }
  return system.kinematics.resolve(gap, motion, event.span, "the gap of a bounce");
}

Expr restitution_of(mechanics::System& system, const model::Event& event) {
  return system.kinematics.resolve(event.restitution.value_or(0), motion, event.span, "a restitution");
}

void check_restitution(const model::Model& model, const model::Event& event, double r, double t = 0) {
  if (r >= 0 && r <= 1) return;
  throw model.sources.error(event.span,
                            fmt::format("the restitution of {} is {:.9g}{}", describe(event), r,
                                        t == 0 ? "" : fmt::format(" at t = {:.9g}", t)),
                            "give a number from 0, for no rebound, to 1, for no loss",
                            t == 0 ? Error::Kind::input : Error::Kind::computation);
}

}  // namespace

void check_bounces(mechanics::System& system) {
  const model::Model& model = system.model;
  for (const model::Event& event : model.events) {
    if (!event.restitution) continue;
    require_possible_jumps(system, event.span, "a bounce", "end the run there, with action = stop");
    const Exprs G = system.kinematics.position_gradient(bounce_gap(system, event));
    if (std::all_of(G.begin(), G.end(), [](Expr e) { return e.is_zero(); })) {
      throw model.sources.error(event.span, fmt::format("no coordinate moves the gap of {}", describe(event)),
                                "write the distance to the obstacle, as in when = y - r");
    }
    if (const Expr r = restitution_of(system, event); is_constant(r))
      check_restitution(model, event, constant_value(r));
  }
}

Error endless_bouncing(const model::Model& model, int event, double t) {
  return model.sources.error(model.events[event].span,
                             fmt::format("{} bounces without end at t = {:.9g}", describe(model.events[event]), t),
                             "the gap stays closed from here on, and a bounce cannot hold a lasting contact: end the "
                             "run sooner, or write the contact as a constraint or as a stiff force",
                             Error::Kind::computation);
}

Impact::Impact(CompiledModel& compiled)
    : compiled_(&compiled),
      n_(isize(compiled.system.velocities)),
      first_velocity_(isize(compiled.system.model.positions)),
      solver_(compiled.system, compiled.workspace) {
  mechanics::System& system = compiled.system;
  const model::Model& model = system.model;
  Workspace& workspace = compiled.workspace;
  Exprs results;
  Exprs moving = compiled.residual.state, rates = compiled.residual.rates;
  moving.push_back(model.time);
  rates.emplace_back(1);
  Derivative along_motion(moving, rates);
  for (int i = 0; i < isize(model.events); ++i) {
    const model::Event& event = model.events[i];
    if (!event.restitution) continue;
    const Expr gap = bounce_gap(system, event), rate = workspace.with_inputs(along_motion(gap));
    const Exprs G = system.kinematics.position_gradient(gap), slopes = gradient(rate, system.velocities);
    if (gap.reads(tiers(Tier::state)) &&
        (rate.reads(tiers(Tier::acceleration, Tier::multiplier)) ||
         !std::equal(G.begin(), G.end(), slopes.begin(), [](Expr a, Expr b) { return ZeroTest()(a - b); }))) {
      throw model.sources.error(event.span, "this gap reads a state whose ode reads the rates that the bounce changes",
                                "write the gap in coordinates");
    }
    gaps_[i] = {rate, workspace.with_inputs(along_motion(rate)), restitution_of(system, event), isize(results)};
    append(results, Exprs{rate, gaps_[i].restitution});
    append(results, G);
  }
  routine_ = workspace.compile(each([&](Expr e) { return workspace.with_inputs(e); }, results));
}

void Impact::start() {
  const model::Model& model = compiled_->system.model;
  solver_.start();
  Evaluator value(compiled_->workspace.reader());
  for (const auto& [event, gap] : gaps_) {
    if (!gap.restitution.reads(motion)) check_restitution(model, model.events[event], value(gap.restitution));
  }
}

void Impact::evaluate(const Vector& v) {
  solver_.load(v);
  routine_(compiled_->workspace.values.data());
}

Error Impact::failure(const std::string& cause, const std::string& cure) const {
  const model::Model& model = compiled_->system.model;
  const std::vector<model::Event>& events = model.events;
  std::vector<std::string> names;
  names.reserve(closing_.size());
  for (const int event : closing_) names.push_back(describe(events[event]));
  return model.sources.error(
      events[closing_[0]].span,
      fmt::format("{} cannot bounce at t = {:.9g}: {}", text::listed(names), compiled_->workspace.values[0], cause),
      cure, Error::Kind::computation);
}

Vector Impact::slope(const Vector& v) {
  evaluate(v);
  solver_.factor();
  const int count = isize(closing_);
  Matrix responses(count, n_), W(count, count);
  bool movable = true;
  for (int i = 0; i < count; ++i) {
    const double* G = results_of(closing_[i]) + 2;
    std::ranges::copy(solver_.response(G), responses.row(i).data());
    for (int k = 0; k <= i; ++k) W(i, k) = W(k, i) = std::inner_product(G, G + n_, responses.row(k).data(), 0.0);
    double unconstrained = 0;
    for (int j = 0; j < n_; ++j) {
      if (const double mass = solver_.inertia(j); mass > 0) unconstrained += G[j] * G[j] / mass;
    }
    movable = movable && W(i, i) > least_mobility * unconstrained;
  }
  const std::optional<Vector> impulses = movable ? solve_complementarity(W, misses_) : std::nullopt;
  if (!impulses) {
    throw failure("no motion that the constraints allow makes way",
                  "the mechanism jams here: free a coordinate, or end the run there with action = stop");
  }
  struck_ = std::count_if(impulses->begin(), impulses->end(), [](double P) { return P > 0; });
  Vector change(n_);
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < n_; ++j) change[j] += compiled_->workspace.direction * (*impulses)[i] * responses(i, j);
  }
  return change;
}

long Impact::resolve(const std::vector<int>& closed, double t, Vector& y) {
  const model::Model& model = compiled_->system.model;
  compiled_->workspace.load(t, y);
  Vector v(y.begin() + first_velocity_, y.begin() + first_velocity_ + n_), speeds(closed.size());
  const double direction = compiled_->workspace.direction;
  long impulses = 0;
  for (int round = 0;; ++round) {
    evaluate(v);
    closing_.clear();
    misses_.clear();
    // A gap that all but rests takes its turn later. Else a trace of error would decide whether a row of touching balls
    // passes an impact on or takes it as one body.
    double fastest = 0;
    for (const int event : closed) fastest = std::max(fastest, -direction * *results_of(event));
    for (int i = 0; i < isize(closed); ++i) {
      const double* gap = results_of(closed[i]);
      const double rate = direction * gap[0], r = gap[1];
      // A rate that is mere rounding, beside the greatest of its terms so far, closes nothing.
      for (int j = 0; j < n_; ++j) speeds[i] = std::max({speeds[i], std::abs(rate), std::abs(gap[2 + j] * v[j])});
      if (rate >= -rate_rounding * speeds[i] || rate > -resting_rate * fastest) continue;
      check_restitution(model, model.events[closed[i]], r, direction * t);
      closing_.push_back(closed[i]);
      // Into the past, the speed before is the speed after over r. A loss that moves, or that gaps share, has no one
      // past.
      const bool varies = gaps_.at(closed[i]).restitution.reads(tiers(Tier::velocity));
      if (direction < 0 && (r == 0 || varies || (r < 1 && closed.size() > 1)))
        throw failure("the motion before it does not follow from the motion after it", "end the run sooner");
      misses_.push_back((1 + (direction > 0 ? r : 1 / r)) * rate);
    }
    if (closing_.empty()) break;
    if (round == max_rounds) throw endless_bouncing(model, closing_[0], direction * t);
    v = solver_.after(
        v, [this](const Vector& at) { return slope(at); },
        [this](const std::string& cause, const std::string& cure) { return failure(cause, cure); });
    impulses += struck_;
  }
  std::copy(v.begin(), v.end(), y.begin() + first_velocity_);
  return impulses;
}

}  // namespace appell::runtime
