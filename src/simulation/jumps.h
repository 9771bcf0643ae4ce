// A run carries positions and rates across a switch unchanged. That is right where only forces switch. Where a
// position, a momentum or a constraint jumps, the true motion has an impact, and this notices it.
#pragma once

#include "numerics/stepper.h"
#include "runtime/compiled_model.h"

namespace appell::simulation {

using namespace runtime;

class JumpGuard {
 public:
  explicit JumpGuard(CompiledModel& compiled);
  void attach(CompiledModel& compiled) { compiled_ = &compiled; }

  /// Moves the flags to the branches of the workspace's present state. Throws if that would take an impact, and warns
  /// once if it makes the potential energy step.
  void cross(int branch, const DenseOutput& step, double t, double tolerance, const text::Notify& notify);

 private:
  struct Watched {
    Expr value;
    std::string what;
    bool is_potential = false;
  };

  CompiledModel* compiled_;
  std::vector<Watched> watched_;
};

}  // namespace appell::simulation
