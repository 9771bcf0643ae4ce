// The solution of [H Aᵀ; A 0] (x, μ) = (f, γ) as straight-line code: an L D Lᵀ whose order is fixed at one state.
//
// The order is that of least degree. A row waits for the unknowns that it reads, which is the range-space method and
// needs no pivoting. It passes only those that carry far more than itself, as a walker's trunk does: so each leg is
// solved by itself. Where H is only semidefinite, H + w AᵀA and f + w Aᵀγ take their place.
#pragma once

#include "runtime/constraint_solver.h"

namespace appell::runtime {

struct WrittenSolution {
  /// It is 0 at a singular position, and loses as many digits as it is smaller than its size.
  struct Pivot {
    Expr value, size;  ///< both are positive where all is well
    bool of_row = false;
  };

  algebra::Rewriter put;  ///< the solution, for x and μ. The multiplier of a row that is left out is 0
  std::vector<Pivot> pivots;
};

/// With the rows that the solver uses at the workspace's present state, and ready for the workspace to compile. Nothing
/// for servos, constraints of order 3 or nonlinear ones of order 2; nor where the factors fill, or a pivot is below
/// this share of its size.
std::optional<WrittenSolution> written_solution(const mechanics::Residual& residual, Workspace& workspace,
                                                const ConstraintSolver& solver, double least_row_pivot);

/// The least share of its size that the pivot of an unknown may have.
constexpr double least_mass_pivot = 1e-7;

}  // namespace appell::runtime
