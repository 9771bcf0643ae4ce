// A sweep's runs, or stretches of them, one at a time on the path that `simulate` takes.
#pragma once

#include "simulation/integrator.h"
#include "sweep/extremes.h"
#include "sweep/means.h"
#include "sweep/start.h"

namespace appell::sweep {

/// Nothing that it gives depends on the runs that it has had before.
class ScalarRunner {
 public:
  /// What compiling must know of a start, it takes from the first of the `references` that has a sound one.
  ScalarRunner(mechanics::System& system, const mechanics::Method* method, runtime::Compilation compilation,
               const Request& request, const std::vector<Vector>& references, const text::Notify& notify);
  /// It shares the other's code. `system` is a copy of the other's.
  ScalarRunner(const ScalarRunner& other, mechanics::System& system);

  const Request request;
  runtime::CompiledModel compiled;
  Starter starter;
  const bool has_reference;  ///< if so, the compiled model is at that start once it is built
  runtime::Observer observer;
  Extremes extremes;
  Means means;
  simulation::Integrator integrator;

  /// The whole run, from nothing. A failure goes into the job. Returns false if it was dropped.
  bool run(Job& job);

  // The parts of a run. They throw where it fails.
  void begin(Job& job, bool quickly);
  /// Moves the job's state on to a `Schedule::pause` or to the end, and returns whether the pass is over.
  bool carry(Job& job, double pause);
  /// Takes the last row, of a state that has come there by other means.
  void land(Job& job);
  [[nodiscard]] bool follows_steps() const { return !extremes.is_empty() || !means.is_empty(); }
  /// Takes a step, up to `end`, into the job's extremes and means.
  void follow(const numerics::DenseOutput& step, double end, Job& job);
  /// After a pass: whether the run needs another.
  [[nodiscard]] bool wants_another_pass(Job& job) const;

 private:
  bool find_reference(const std::vector<Vector>& references);
  void take_row(Job& job);
};

}  // namespace appell::sweep
