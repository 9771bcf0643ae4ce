// The linear system of a residual, [H Aᵀ; A 0] (x, μ) = (f, γ), at the workspace's present values.
//
// With forces for f it gives accelerations and constraint forces. With an impulse for f, and γ = 0, it gives the jump
// of the velocities. The sparse solver takes a large system with few entries. Where H is a large and full mass matrix,
// it is never formed, and the range-space solver does the work. The null-space solver takes small models, other
// matrices, and each state that the range-space solver declines.
#pragma once

#include "runtime/null_space_solver.h"
#include "runtime/range_space_solver.h"
#include "runtime/scaling.h"
#include "runtime/sparse_solver.h"

namespace appell::runtime {

class ConstraintSolver {
 public:
  /// `prepare` makes an expression ready for the workspace to compile. A residual that is solved leaves nothing to do.
  ConstraintSolver(const mechanics::Residual& residual, Workspace& workspace, const std::function<Expr(Expr)>& prepare);
  void attach(Workspace& workspace) { workspace_ = &workspace; }

  /// Computes the system at the workspace's present values.
  void evaluate();
  /// A row that is off constrains nothing and exerts no force, from the next choice on.
  void switch_row(int row, bool on) { on_[row] = on; }
  /// Chooses the independent rows and variables. The choice is data: make it where the constraints hold, since
  /// redundant rows are dependent only there, and make it again as often as wanted.
  void choose(const Scaling& scaling);
  void factor();
  /// Turns (f, γ) into (x, μ). The multiplier of a row that is not used is 0.
  void solve(double* z) {
    sparse_ ? sparse_->solve(z) : in_range_space_ ? range_space_->solve(z) : null_space_.solve(z);
  }
  /// Replaces multipliers by those of least norm that give the same force.
  void minimize(double* multipliers);
  [[nodiscard]] bool is_sparse() const { return sparse_.has_value(); }

  // Of the last evaluation:
  /// G: at z = 0 if it is linear, and else at the workspace's z.
  [[nodiscard]] const double* residuals() const { return routine_.last_results(); }
  [[nodiscard]] const SparseMatrix& rows() const { return A_; }
  [[nodiscard]] const double* border() const { return residuals() + first_row_ + A_.values.size(); }
  /// The size of a diagonal entry of H.
  [[nodiscard]] double inertia(int j) const {
    return std::abs(range_space_ ? range_space_->mass.inertia(j) : H_(j, j));
  }

  // Of the last choice:
  [[nodiscard]] int rank() const { return sparse_ ? sparse_->rank() : isize(null_space_.rows()); }
  [[nodiscard]] bool uses(int row) const;
  /// A, in its natural sizes.
  [[nodiscard]] const SparseMatrix& scaled_rows() const { return scaled_; }
  /// How near to dependent the rows in use are: 1 is far, and 0 a singular position.
  [[nodiscard]] double regularity() const { return sparse_ ? sparse_->regularity() : null_space_.regularity(); }

  // Of the last factorization:
  /// Whether it has shown H to be positive definite as a whole.
  [[nodiscard]] bool has_regular_mass() const { return in_range_space_; }
  /// The unknowns that are left undetermined, given the natural size of each diagonal entry of H.
  [[nodiscard]] std::vector<int> undetermined(const Vector& sizes) const {
    return sparse_ ? unresisted(H_, scaled_, sizes, units_) : null_space_.undetermined(sizes, units_);
  }
  /// Whether H is positive definite on the displacements that the rows allow.
  [[nodiscard]] bool is_definite() const {
    return sparse_ ? sparse_->is_definite() : in_range_space_ || null_space_.is_definite();
  }
  /// Of an evaluation, a factorization and a solution.
  [[nodiscard]] long operations() const;

 private:
  Workspace* workspace_;
  int n_, g_, first_row_;
  std::size_t border_size_ = 0;
  jit::Routine routine_;  // it gives G, the entries of A and the border; then those of H, or the factors of M
  SparseMatrix H_, A_, scaled_;
  NullSpaceSolver null_space_;
  std::optional<RangeSpaceSolver> range_space_;
  std::optional<SparseSolver> sparse_;
  bool in_range_space_ = false;
  std::vector<bool> on_;
  Matrix dense_H_, dense_A_, dense_scaled_;  // for the null-space solver
  Vector inertias_, units_, divisors_;       // the last are what each row was divided by
};

}  // namespace appell::runtime
