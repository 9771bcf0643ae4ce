// Finds a locally nearest solution of nonlinear equations from far away. It knows nothing of mechanics.
#pragma once

#include <functional>
#include <optional>

#include "numerics/sparse.h"

namespace appell::numerics {

/// The unknowns are in such units that a change of 1 is a large one.
struct Problem {
  int unknowns = 0;
  int weighed = 0;  ///< the first unknowns, whose distance from 0 counts
  /// Residuals and their Jacobian, with rows of about unit size. Returns whether they are finite.
  std::function<bool(const Vector& x, Vector& residuals, SparseMatrix& jacobian)> linearize;
  /// The worst residual, relative to its own scale.
  std::function<double(const Vector& x)> miss;
  /// If it is given, a D for which D x' = −r(x) is a natural way to a solution. It is taken where 0 gives no slope.
  SparseMatrix drag;
  bool takes_any = false;  ///< a large problem then need not find the nearest solution
};

constexpr double solved_miss = 1e-10;

/// A solution locally nearest to 0; or if none is found, the point that comes nearest to being one.
Vector nearest_solution(const Problem& problem);
/// The solution at the end of the path r(x) = (1 − s) r(0), as s goes from 0 to 1: Newton's homotopy (Allgower and
/// Georg 1990, chapter 11). Its steps are short and least, so it keeps to one branch. Nothing, if the path ends or
/// turns back.
std::optional<Vector> continued_solution(const Problem& problem);
/// Newton's method from a solution, for its last digits, and for the slow way into a multiple root.
void polish(const Problem& problem, Vector& x);

}  // namespace appell::numerics
