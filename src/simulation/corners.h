// What a run needs to know of the tables whose corners it passes.
#pragma once

#include "numerics/stepper.h"
#include "runtime/workspace.h"

namespace appell::simulation {

using namespace runtime;

class Corners {
 public:
  explicit Corners(Workspace& workspace) : workspace_(workspace) {}

  /// After a switch: whether this branch is a table or a `floor` that went on the way it went before. That cannot last
  /// for ever, however close its rows are. `held` is its flag before the switch.
  bool passes_on(int branch, double held);
  /// Twice the least time that a table's argument takes to cross its stretch, at the pace that it has at t; or
  /// infinity. A step of many times that would carry a steep piece so far that its error, relative to its end, swamps
  /// the part that is kept. The workspace's values are left as they were.
  double longest_step(const DenseOutput& dense, double t);

 private:
  Workspace& workspace_;
  std::map<int, double> ways_;  // by how many stretches each branch last moved
  Vector held_, y_, gaps_;
};

}  // namespace appell::simulation
