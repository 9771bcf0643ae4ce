#include "simulation/checked_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "simulation/accuracy.h"

namespace appell::simulation {
namespace {

/// The first tolerance of the kept run: where the pair of order 8 serves, a tight one costs little.
constexpr double first_free_tolerance = 1e-8, first_constrained_tolerance = 1e-7;
constexpr double tightening = 1e-3;
/// Of many rows, one in each such share of the run is compared, and at least two in each step.
constexpr double compared_share = 1e-3;
/// Of the time: two runs may pass a switch or a bounce so far apart. A row in between is not compared.
constexpr double timing_share = 1e-5;
/// A reading whose range is below so many times its error is a constant, as an energy is, or rounding.
constexpr double least_signal = 30;

/// Thrown out of a row that fails its check.
struct Parted {};

/// The looser run, which is asked for its state at later and later times.
class Witness {
 public:
  Witness(Simulator& twin, Schedule schedule) : twin_(twin) {
    schedule.tolerance *= check_ratio;
    schedule.row = nullptr;
    schedule.change = nullptr;
    schedule.follows_steps = false;
    schedule.notify = [](const std::string&) {};
    schedule.proceed = [this, proceed = schedule.proceed](double) { return proceed(asked_); };
    schedule.stretch = [this](const DenseOutput& step, double end) {
      if (end >= asked_) step_ = step;
    };
    attempt([&] { run_.emplace(twin.integrator, schedule, twin.start()); });
  }

  /// At t, or at its own end if that is about as late. Null if it does not get there.
  const Vector* state_at(double t) {
    asked_ = t;
    if (!attempt([&] { run_->advance(t); })) return nullptr;
    const State& state = run_->state();
    if (state.t <= t) return state.t >= t * (1 - check_gain * promised_error) ? &state.y : nullptr;
    if (t < step_.t) return nullptr;
    step_.at(t, point_);
    return &point_;
  }

  /// Where it ends, if it goes no further than about t.
  const Vector* end_near(double t) {
    const double late = t * (1 + check_gain * promised_error);
    asked_ = t;
    if (!attempt([&] { run_->advance(late); }) || run_->tally().stops.empty()) return nullptr;
    return std::abs(run_->state().t - t) <= late - t ? &run_->state().y : nullptr;
  }

  bool resets_near(double t) {
    const auto is_near = [&] { return run_ && std::abs(run_->last_reset() - t) <= timing_share * t; };
    return is_near() || (attempt([&] { run_->advance(t * (1 + timing_share)); }) && is_near());
  }

  /// Null where they have no value.
  const Vector* readings(double t, const Vector& y) {
    // Its contacts and its switches are those of where it has got to.
    const bool has_states = !twin_.compiled->contacts.is_empty() || twin_.compiled->dynamics.sliding().acts();
    if (has_states && (!run_ || run_->last_reset() >= t * (1 - timing_share))) return nullptr;
    try {
      return &twin_.observer(t, y);
    } catch (const Error&) {
      return nullptr;
    }
  }

  [[nodiscard]] bool was_stopped() const { return run_ && !run_->tally().finished; }

 private:
  template <class Action>
  bool attempt(Action action) {
    try {
      if (!failed_) action();
    } catch (const Error&) {
      failed_ = true;
    }
    return !failed_;
  }

  Simulator& twin_;
  std::optional<Run> run_;
  DenseOutput step_;
  Vector point_;
  double asked_ = 0;
  bool failed_ = false;
};

/// The ranges of columns, and how far the two runs have differed in them.
class Differences {
 public:
  void add_row(const Vector& row) {
    if (low_.empty()) std::tie(low_, high_, most_) = std::tuple(row, row, Vector(row.size()));
    for (int i = 0; i < isize(row); ++i)
      std::tie(low_[i], high_[i]) = std::pair(std::min(low_[i], row[i]), std::max(high_[i], row[i]));
  }
  void add_difference(int i, double difference) { most_[i] = std::max(most_[i], difference); }
  [[nodiscard]] double range(int i) const { return high_[i] - low_[i]; }
  /// Of those from `first` on that are more than their error.
  [[nodiscard]] double greatest_share(int first) const {
    double share = 0;
    for (int i = first; i < isize(most_); ++i) {
      if (range(i) > least_signal * most_[i]) share = std::max(share, most_[i] / range(i));
    }
    return share;
  }

 private:
  Vector low_, high_, most_;
};

/// The times of the last row and the last change that the taker has.
struct Written {
  double row = -1, change = -1;
};

/// One attempt at the whole run.
class Pass {
 public:
  /// On the `last` pass, the run goes on where it parts.
  Pass(Simulator& simulator, Simulator& twin, Schedule schedule, const RowTaker& taker, Written& written, bool last)
      : simulator_(simulator),
        taker_(taker),
        witness_(twin, schedule),
        notify_(schedule.notify),
        until_(schedule.until),
        written_(written.row),
        last_(last) {
    const mechanics::System& system = simulator.compiled->system;
    first_derived_ = isize(system.model.positions) + isize(system.velocities);
    loosest_ = system.rows.empty() ? first_free_tolerance : first_constrained_tolerance;
    result_.tolerance = schedule.tolerance;
    schedule.row = [this](double t, const Vector& y, bool is_due) { take(t, y, is_due); };
    if (taker.change) {
      schedule.change = [&taker, &written, told = written.change](const Change& change, const Vector& y) {
        if (change.t <= told * (1 + timing_share)) return;
        written.change = change.t;
        taker.change(change, y);
      };
    }
    run_.emplace(simulator.integrator, schedule, simulator.start());
  }

  /// Throws `Parted`.
  CheckedResult finish() {
    run_->advance(until_);
    result_.tally = run_->tally();
    result_.error = std::max(state_share_, readings_.greatest_share(first_derived_)) / check_gain;
    return result_;
  }

  [[nodiscard]] double reached() const { return run_->state().t; }

 private:
  void take(double t, const Vector& y, bool is_due) {
    const Vector& readings = simulator_.observer(t, y);
    readings_.add_row(readings);
    const bool is_last = t >= until_ || (run_ && !run_->tally().stops.empty() && t == run_->state().t);
    const bool is_spaced =
        run_ && t - compared_ >= std::min(compared_share * until_,
                                          (t - run_->state().t) / 2 + compared_share * compared_share * until_);
    if (t > 0 && is_due && !result_.trusted_until && (is_last || is_spaced))
      check(t, y, readings, is_last && t < until_);
    if (t <= written_) return;
    written_ = t;
    taker_.row(t, y, readings);
  }

  void check(double t, const Vector& y, const Vector& readings, bool is_stop) {
    const Vector* other = is_stop ? witness_.end_near(t) : witness_.state_at(t);
    const double share = other != nullptr ? greatest_share(y, *other) : INFINITY;
    if (share <= check_gain * promised_error) {
      compared_ = t;
      state_share_ = std::max(state_share_, share);
      const bool has_just_changed =
          !simulator_.compiled->contacts.is_empty() && run_->last_reset() >= t * (1 - timing_share);
      if (isize(readings) > first_derived_ && !has_just_changed) compare(t, *other, readings);
    } else if (!witness_.was_stopped() && !witness_.resets_near(t)) {
      if (!last_) throw Parted{};
      result_.trusted_until = compared_;
      run_->set_tolerance(loosest_);
      notify_(
          fmt::format("warning: from t = {:.6g} on, the rows are only one possible motion. No tolerance makes them "
                      "repeat, since the motion magnifies the least error, as in chaos",
                      simulator_.compiled->workspace.direction * compared_ + 0.0));
    }
  }

  /// Of the state, beside how far each number has moved so far. What the steps' floors add up to does not count.
  [[nodiscard]] double greatest_share(const Vector& y, const Vector& other) const {
    const MotionSizes& sizes = run_->state().sizes;
    const auto steps = static_cast<double>(run_->tally().steps);
    double most = 0;
    for (int i = 0; i < isize(y); ++i) {
      const double floor = check_ratio * steps * (sizes.floor[i] + storage_rounding * std::abs(y[i]));
      const double excess = std::abs(y[i] - other[i]) - floor;
      if (excess > 0) most = std::max(most, excess / std::max(sizes.peak[i], std::abs(y[i] - sizes.start[i])));
    }
    return most;
  }

  void compare(double t, const Vector& other, const Vector& readings) {
    const Vector* seen = witness_.readings(t, other);
    for (int i = first_derived_; seen != nullptr && i < isize(readings); ++i)
      readings_.add_difference(i, std::abs(readings[i] - (*seen)[i]));
  }

  Simulator& simulator_;
  const RowTaker& taker_;
  Witness witness_;
  text::Notify notify_;
  std::optional<Run> run_;
  Differences readings_;
  CheckedResult result_;
  const double until_;
  double& written_;
  const bool last_;
  int first_derived_ = 0;  // of the readings: those before are the state itself
  double loosest_ = 0, compared_ = 0, state_share_ = 0;
};

}  // namespace

CheckedResult checked_run(Simulator& simulator, const Schedule& schedule, const RowTaker& taker) {
  Simulator twin(simulator);
  Schedule tried = schedule;
  tried.tolerance = simulator.compiled->system.rows.empty() ? first_free_tolerance : first_constrained_tolerance;
  Written written;
  double looser = 0, reached = 0;  // the tolerance of the pass before, and how far it got
  for (bool last = false;;) {
    Pass pass(simulator, twin, tried, taker, written, last);
    bool unreachable = false;
    try {
      const CheckedResult result = pass.finish();
      if (result.error <= promised_error || last || !result.tally.finished || !taker.take_back()) return result;
      written = {};
    } catch (const Parted&) {
      if (taker.take_back()) written = {};
    } catch (const Error&) {
      // A failure where a looser run went on is one of the tolerance, and not of the model.
      if (pass.reached() >= reached) throw;
      if (taker.take_back()) written = {};
      unreachable = true;
    }
    reached = unreachable ? 0 : pass.reached();
    looser = std::exchange(tried.tolerance,
                           unreachable ? looser : std::max(tightest_tolerance, tightening * tried.tolerance));
    last = unreachable || tried.tolerance <= tightest_tolerance;
  }
}

}  // namespace appell::simulation
