// A run whose whole error is known. A second run at a looser tolerance goes beside it, and each row is compared. Where
// they part, both start again, tighter. Where no tolerance is enough, as in chaos, the run goes on and says from when.
#pragma once

#include <utility>

#include "simulation/run.h"

namespace appell::simulation {

/// A compiled model at its start, with what its runs need.
struct Simulator {
  /// `started_by` is what put it there.
  explicit Simulator(std::unique_ptr<CompiledModel> built, CompiledModel::Starter started_by = assemble)
      : compiled(std::move(built)), starter(std::move(started_by)), observer(*compiled, false), integrator(*compiled) {
    observer(0, compiled->start);  // so that a wrong start fails before anything is written
  }

  /// It shares the other's code, and can run beside it.
  Simulator(const Simulator& other)
      : compiled(std::make_unique<CompiledModel>(*other.compiled, other.compiled->system)),
        starter(other.starter),
        observer(other.observer),
        integrator(other.integrator, *compiled),
        has_run(other.has_run) {
    observer.attach(*compiled);
  }
  Simulator& operator=(const Simulator&) = delete;
  ~Simulator() = default;

  /// The state to begin a run from. For any run but the first, it puts the compiled model back there.
  State start() {
    if (std::exchange(has_run, true)) compiled->restart(starter, [](const std::string&) {});
    return State(compiled->start);
  }

  std::unique_ptr<CompiledModel> compiled;
  CompiledModel::Starter starter;
  Observer observer;
  Integrator integrator;
  bool has_run = false;
};

struct RowTaker {
  /// The state at a row, and its readings.
  std::function<void(double t, const Vector& y, const Vector& readings)> row;
  /// Drops all rows so far and returns true, if none has been passed on. Else a tighter run takes over after the last.
  std::function<bool()> take_back;
  /// A change, and the state after it. They are taken back with the rows.
  std::function<void(const Change& change, const Vector& y)> change = nullptr;
};

struct CheckedResult {
  Tally tally;
  double tolerance = 0;                 ///< of the steps
  double error = 0;                     ///< the greatest of a checked row, as a share of its column's range
  std::optional<double> trusted_until;  ///< if the rows after some time could not be checked
};

/// The schedule's own `row` and `tolerance` are not used.
CheckedResult checked_run(Simulator& simulator, const Schedule& schedule, const RowTaker& taker);

}  // namespace appell::simulation
