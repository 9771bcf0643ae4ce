// What is read off flexible bodies only where a result is reported.
#pragma once

#include "runtime/workspace.h"

namespace appell::runtime {

/// Finds the most stressed node of each solid whose `max_stress` is wanted.
class Peaks {
 public:
  Peaks(mechanics::System& system, Workspace& workspace, const Exprs& wanted);
  void attach(Workspace& workspace) { workspace_ = &workspace; }

  /// At the workspace's present values, accelerations included: gives the bodies' `peak` symbols those of that node.
  void find();

 private:
  Workspace* workspace_;
  std::vector<std::pair<const model::Flexible*, jit::Routine>> bodies_;
};

}  // namespace appell::runtime
