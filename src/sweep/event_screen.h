// Shows, by interval arithmetic on the dense output, that a step holds no switch and no event.
#pragma once

#include "runtime/compiled_model.h"
#include "simulation/ranges.h"

namespace appell::sweep {

class EventScreen {
 public:
  /// `events` are their conditions.
  EventScreen(runtime::Workspace& workspace, const algebra::Exprs& events);
  void attach(runtime::Workspace& workspace) {
    workspace_ = &workspace;
    ranges_.attach(workspace);
  }

  [[nodiscard]] bool is_needed() const { return !tape_.results.empty(); }
  /// With the workspace's flags and parameters. In doubt it says no.
  bool is_clear(const numerics::DenseOutput& step);

 private:
  bool is_clear(double from, double to, int depth);

  runtime::Workspace* workspace_;
  simulation::StepRanges ranges_;
  tape::Tape tape_;  // the branches' gaps, then the events
};

}  // namespace appell::sweep
