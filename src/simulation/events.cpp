#include "simulation/events.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "runtime/diagnosis.h"

namespace appell::simulation {
namespace {

using namespace algebra;

// Beside the size of an event's terms: what rounding may do to its value, and the least value that is surely not 0.
constexpr double rounding = 1e-15, resolution = 1e-12;

// Beside that size too: a gap that has jumped, a value that is all but 0, and one that acts together with another.
constexpr double jumped = 1e-6, all_but_reached = 1e-9, trace = 1e-8;
/// Of the first step: a stop that starts on zero and falls within it has set off downward.
constexpr double at_once = 1e-3;

// When a gap stays shut. Its pull must be above so many tolerances of its terms, within these bounds,
constexpr double pull_tolerances = 10, least_pull = 1e-12, most_pull = 1e-4;
/// and over the whole run must give this share of its fastest closing.
constexpr double pull_share = 1e-4;
/// Its next hop must be shorter than this share of the run, or so many in a row within so many times its resolution.
constexpr double shortest_hop = 1e-12, low_hop = 1e3;
constexpr int most_low_hops = 1000;
/// The rounding of time gives a gap this share of its rate's terms, times the time, as a size.
constexpr double timed_size = 0.01;
/// Bodies that go on together hop by less than so many slacks, and the slack then grows by this.
constexpr double touching_hop = 10, slack_growth = 4;

double level_below(double value, double slack) {
  return std::min(value, 0.0) - std::max(slack, std::numeric_limits<double>::min());
}

}  // namespace

Events::Events(CompiledModel& compiled)
    : compiled_(&compiled), model_(compiled.system.model), ranges_(compiled.workspace) {
  Workspace& workspace = compiled.workspace;
  check_bounces(compiled.system);
  for (const model::Event& event : model_.events) {
    Watch& watch = watches_.emplace_back();
    const Expr when = model_.sources.at(event.span, [&] { return compiled.system.kinematics.resolve(event.when); });
    for (const Expr symbol : symbols_of(when, tiers(Tier::higher))) {
      if (workspace.has_place(symbol)) continue;
      throw model_.sources.error(event.span, fmt::format("{} is above what the dynamics gives", symbol.symbol().text()),
                                 "write 'when' in lower derivatives");
    }
    if (when.reads(tiers(Tier::datum)))
      throw model_.sources.error(event.span, "only an output may read max_stress",
                                 "take the stress at a point, with .stress([x, y, z])");
    watch.when = workspace.with_inputs(when);
    watch.bounces = event.restitution.has_value();
    watch.reads_unknowns = workspace.reads_unknowns(watch.when);
    // What takes a solve has no ranges; so steps end at its switches, and it is smooth within each.
    watch.routine = workspace.compile({watch.reads_unknowns ? workspace.prepared(when) : watch.when});
    if (watch.bounces && !impact_) impact_.emplace(compiled);
  }
}

void Events::attach(CompiledModel& compiled) {
  compiled_ = &compiled;
  ranges_.attach(compiled.workspace);
  if (impact_) impact_->attach(compiled);
}

double Events::value(Watch& watch, double t, const Vector& y) {
  compiled_->workspace.load(t, y);
  if (watch.reads_unknowns && !compiled_->dynamics.unknowns(t, y)) return NAN;
  return *watch.routine(compiled_->workspace.values.data());
}

void Events::measure(Watch& watch) {
  const double size = Evaluator(compiled_->workspace.reader()).magnitude(watch.when);
  if (std::isfinite(size)) watch.size = std::max(watch.size, size);
}

void Events::throw_undefined(int event, double t) {
  const std::string when = compiled_->workspace.when(t);
  const Error::Kind kind = t == 0 ? Error::Kind::input : Error::Kind::computation;
  throw_if_undefined(compiled_->system, compiled_->workspace, when, kind);
  throw model_.sources.error(model_.events[event].span,
                             fmt::format("the 'when' of {} has no value {}", describe(model_.events[event]), when),
                             "guard it with if(…)", kind);
}

void Events::start(double t, const Vector& y, double until, double tolerance, const text::Notify& notify) {
  tolerance_ = tolerance;
  notify_ = notify;
  closed_.clear();
  idle_start_.clear();
  compiled_->workspace.load(t, y);
  if (impact_) impact_->start();
  for (int i = 0; i < isize(watches_); ++i) {
    Watch& watch = watches_[i];
    const double now = value(watch, t, y);
    if (std::isnan(now)) throw_undefined(i, t);
    watch.size = watch.fastest = 0;
    measure(watch);
    watch.armed = now >= -resolution * watch.size || (watch.bounces && now >= -rounded_gap(i, until - t));
    watch.due = false;
    watch.slack = rounding * watch.size;
    watch.since = t;
    watch.low_hops = 0;
    const bool on_zero = watch.armed && now <= resolution * watch.size;
    watch.level = on_zero ? level_below(now, watch.slack) : 0;
    if (on_zero && watch.bounces) closed_.push_back(i);
    if (!watch.armed && t == 0) warn(i, fmt::format("starts below zero, at {:.6g}", now));
  }
}

/// As with a constraint, rounded input may leave a gap a little more than closed: by a share of what its coordinates
/// contribute to it. Far from their origin that is much, so it is also at most that share of the gap's own travel.
double Events::rounded_gap(int event, double time_left) {
  Workspace& workspace = compiled_->workspace;
  compiled_->dynamics.unknowns(std::abs(workspace.values[0]), workspace.state());
  Evaluator value(workspace.reader());
  const Exprs slopes = gradient(watches_[event].when, model_.positions);
  double terms = 0;
  for (int i = 0; i < isize(slopes); ++i) terms += std::abs(value(slopes[i]) * value(model_.positions[i]));
  const double speed = std::abs(value(impact_->rate(event))), pull = std::abs(value(impact_->acceleration(event)));
  return rounding_miss * std::min(terms, (speed + pull * time_left / 2) * time_left);
}

void Events::warn(int event, const std::string& cause) {
  const model::Event& about = model_.events[event];
  idle_start_ = fmt::format("{} {}, so it acts only after it has risen above zero", describe(about), cause);
  notify_(model_.sources.warning(about.span, idle_start_));
}

std::optional<double> Events::fall(int event, const DenseOutput& dense, double end) {
  Watch& watch = watches_[event];
  const double now = value(watch, dense.t, dense.y);
  if (std::isfinite(now)) watch.size = std::max(watch.size, std::abs(now));
  if (now > resolution * watch.size) {
    watch.armed = true;
    watch.level = watch.slack = 0;
  }
  Signal signal{[&](double t) {
                  dense.at(t, point_);
                  return value(watch, t, point_);
                },
                nullptr};
  if (!watch.reads_unknowns)
    signal.range = [&](double from, double to) { return ranges_(watch.routine.tape(), from, to)[0]; };
  double from = dense.t;
  if (watch.armed) {
    const std::optional<double> t = first_fall(signal, watch.level, from, end);
    // A stop that sets off downward from zero, as a rate from rest does, has not fallen through it.
    if (!t || watch.bounces || dense.t > 0 || watch.level == 0 || (*t > at_once * dense.h && signal.at(*t / 2) >= now))
      return t;
    warn(event, "starts at zero and falls");
    watch.armed = false;
    watch.level = 0;
    from = *t;
  }
  const std::optional<double> risen = first_fall(signal.negated(), level_below(0, resolution * watch.size), from, end);
  return risen ? first_fall(signal, 0, *risen, end) : std::nullopt;
}

std::optional<double> Events::first(const DenseOutput& dense, double end) {
  ranges_.look_at(dense);
  int earliest = -1;
  for (int i = 0; i < isize(watches_); ++i) {
    watches_[i].due = false;
    const std::optional<double> t = fall(i, dense, end);
    if (t && (earliest < 0 || *t < end)) std::tie(earliest, end) = std::pair(i, *t);
  }
  if (earliest < 0) return std::nullopt;

  Watch& watch = watches_[earliest];
  dense.at(end, point_);
  const double reached = value(watch, end, point_);
  if (std::isnan(reached)) throw_undefined(earliest, end);
  if (watch.bounces && end > dense.t && watch.when.reads(tiers(Tier::branch)) &&
      reached < watch.level - jumped * watch.size) {
    const model::Event& event = model_.events[earliest];
    throw model_.sources.error(
        event.span,
        fmt::format("the gap of {} jumps to {:.6g} {}", describe(event), reached, compiled_->workspace.when(end)),
        "a bounce needs a surface to meet: make the gap continuous, with min(…) or max(…) of the distances to each "
        "face",
        Error::Kind::computation);
  }
  watch.armed = watch.due = true;
  mark_due(dense, end);
  return end;
}

/// Events count as simultaneous if they are so but for a trace, both in time and in value.
void Events::mark_due(const DenseOutput& dense, double t) {
  for (int i = 0; i < isize(watches_); ++i) {
    Watch& watch = watches_[i];
    if (!watch.armed) continue;
    dense.at(t, point_);
    const double now = value(watch, t, point_);
    if (!watch.due && now <= trace * watch.size) {
      dense.at(t + trace * dense.h, point_);
      watch.due = now <= watch.level || value(watch, t + trace * dense.h, point_) <= watch.level;
    }
    if (watch.bounces && (watch.due || now <= resolution * watch.size)) closed_.push_back(i);
  }
}

long Events::bounce(double t, Vector& y) {
  if (closed_.empty() || !impact_) return 0;
  compiled_->workspace.load(t, y);
  Evaluator before(compiled_->workspace.reader());
  for (const int event : closed_) watches_[event].approach = std::abs(before(impact_->rate(event)));
  return impact_->resolve(closed_, t, y);
}

void Events::release(double t, const Vector& y, double time_left, bool stuck) {
  if (closed_.empty() || !impact_) return;
  if (stuck) throw endless_bouncing(model_, closed_[0], compiled_->workspace.direction * t);
  compiled_->dynamics.unknowns(t, y);
  Evaluator after(compiled_->workspace.reader());
  for (const int event : closed_) {
    Watch& watch = watches_[event];
    const double hop = watch.approach * (t - std::exchange(watch.since, t)) / 4;
    // Time is rounded too, so a gap between moving bodies has a size even where all its terms are 0.
    watch.size = std::max({watch.size, hop, timed_size * t * after.magnitude(impact_->rate(event))});
    measure(watch);
    watch.slack = std::max(watch.slack, rounding * watch.size);

    watch.fastest = std::max(watch.fastest, watch.approach);

    // The gap is pressed if its pull is no mere error: beside its own terms, its motion so far, and the time left.
    const Expr acceleration = impact_->acceleration(event);
    const double rate = compiled_->workspace.direction * after(impact_->rate(event)), pull = -after(acceleration),
                 until = t + time_left;
    const double least = resolution / rounding * watch.slack;
    const bool pressed =
        pull > std::clamp(pull_tolerances * tolerance_, least_pull, most_pull) * after.magnitude(acceleration) &&
        pull * until > pull_share * watch.fastest && pull * time_left * time_left > least;
    // It is then shut for good if the next hop would be too low or too short to tell from none.
    // Where next to nothing is lost, rounding makes up for it, and hops stay somewhat higher for ever.
    watch.low_hops = pressed && rate * rate <= 2 * low_hop * pull * least ? watch.low_hops + 1 : 0;
    if (pressed &&
        (rate * rate <= 2 * pull * least || rate <= shortest_hop * pull * until || watch.low_hops > most_low_hops))
      throw endless_bouncing(model_, event, compiled_->workspace.direction * t);
    // Bodies that go on together with no force between them touch again and again by the error of the steps.
    if (!pressed && watch.due && watch.level < 0 && hop < touching_hop * watch.slack)
      watch.slack = std::min(slack_growth * watch.slack, tolerance_ * watch.size);
    watch.level = level_below(value(watch, t, y), watch.slack);
  }
  closed_.clear();
}

void Events::notice_jumps(double t, const Vector& y) {
  for (Watch& watch : watches_) {
    if (!watch.bounces && watch.armed && value(watch, t, y) <= watch.level) watch.due = true;
  }
}

void Events::notice_near_stops(double t, const Vector& y) {
  for (Watch& watch : watches_) {
    if (!watch.bounces && watch.armed && watch.level == 0 && value(watch, t, y) <= all_but_reached * watch.size)
      watch.due = true;
  }
}

bool Events::are_clear() const {
  return std::all_of(watches_.begin(), watches_.end(), [](const Watch& watch) { return watch.level == 0; });
}

Exprs Events::conditions() const {
  Exprs all;
  for (const Watch& watch : watches_) all.push_back(watch.when);
  return all;
}

std::vector<int> Events::stops() const {
  std::vector<int> due;
  for (int i = 0; i < isize(watches_); ++i) {
    if (watches_[i].due && !watches_[i].bounces) due.push_back(i);
  }
  return due;
}

}  // namespace appell::simulation
