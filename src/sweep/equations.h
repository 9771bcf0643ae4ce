// A compiled model's motion in closed form, with no linear solver and no choice at run time, as lanes need it.
//
// Under constraints it is the written solution, which serves a mechanism through all its regular positions. Which rows
// are independent is judged at one start.
#pragma once

#include "runtime/compiled_model.h"

namespace appell::sweep {

/// All in t, the state, the varied parameters and the branch flags.
struct Equations {
  algebra::Exprs rates;
  /// For each level with constraints, the state after a Newton step onto them.
  std::vector<algebra::Exprs> projections;
  /// None may be negative at a projected state: else it is near a singular position, or a dependent row is not met.
  algebra::Exprs margins;
  /// Of the mass matrix with the constraints' rows, beside that at the start. It falls to 0 at a singular position.
  algebra::Expr determinant = 1;
};

/// At a compiled model's start. Nothing for servos, constraints of order 3 or nonlinear ones of order 2, or a large
/// model.
std::optional<Equations> equations_of(runtime::CompiledModel& compiled, double tolerance);

}  // namespace appell::sweep
