// The mass matrix as an operator. One set of expressions factors it, and two tapes then apply M⁻¹ and M to any vector,
// each in time proportional to the number of bodies.
#pragma once

#include "runtime/workspace.h"

namespace appell::runtime {

class MassTapes {
 public:
  /// The residual has a mass operator.
  MassTapes(const mechanics::Residual& residual, const Workspace& workspace);

  /// What must be computed at each state, and handed to `take`.
  [[nodiscard]] const Exprs& factors() const { return factors_; }
  void take(const double* factors);

  /// Whether M is positive definite, by a margin above rounding.
  [[nodiscard]] bool is_regular() const;
  /// A bound on this diagonal entry of M.
  [[nodiscard]] double inertia(int j) const { return cells_[2 * n_ + j]; }
  /// Replaces x by M⁻¹x.
  void solve(double* x) { apply(solve_, x); }
  /// Replaces x by M x.
  void multiply(double* x) { apply(multiply_, x); }
  [[nodiscard]] int solve_operations() const { return solve_.tape().operations(); }

 private:
  void apply(jit::Routine& routine, double* x);

  int n_;
  Exprs factors_;  // the pivots and the diagonal come first
  Vector cells_;   // the argument, then the factors
  jit::Routine solve_, multiply_;
};

}  // namespace appell::runtime
