// Bounds of a tape's results over a stretch of a step, by interval arithmetic on the dense output.
#pragma once

#include "numerics/stepper.h"
#include "runtime/workspace.h"
#include "tape/interval.h"

namespace appell::simulation {

using namespace runtime;

class StepRanges {
 public:
  explicit StepRanges(const Workspace& workspace) : workspace_(&workspace) {}
  void attach(const Workspace& workspace) { workspace_ = &workspace; }

  void look_at(const DenseOutput& dense);
  /// What is neither time nor state keeps its present value. The results stay valid until the next call.
  const std::vector<tape::Interval>& operator()(const tape::Tape& tape, double from, double to);

 private:
  const Workspace* workspace_;
  const DenseOutput* dense_ = nullptr;
  std::optional<std::pair<double, double>> sampled_;
  std::array<Vector, 5> samples_;
  std::vector<tape::Interval> arguments_, results_, cells_;
};

}  // namespace appell::simulation
