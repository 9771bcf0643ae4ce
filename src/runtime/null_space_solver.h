// Solves [H Aᵀ; A 0] (x, μ) = (f, γ), in independent variables.
//
// With A's independent rows split into dependent and independent columns, x = h u + x₀ and hᵀH h u = hᵀ(f − H x₀).
// So H need be regular only on the displacements that the constraints allow, and need not be symmetric.
#pragma once

#include "numerics/linear.h"

namespace appell::runtime {

using namespace numerics;

class NullSpaceSolver {
 public:
  NullSpaceSolver(int unknowns, int rows) : n_(unknowns), g_(rows) {}

  /// Chooses the independent rows and variables, by pivoting on A with an eye on the diagonal of H. Both are in their
  /// natural sizes.
  void choose(const Matrix& A, const Vector& inertias);
  /// The matrices are by rows, and H must stay in place while it is used.
  void factor(const double* H, const double* A);
  /// Turns (f, γ) into (x, μ). The multiplier of a dependent row is 0.
  void solve(double* z);
  /// Replaces multipliers by those of least norm that give the same force.
  void minimize(const Matrix& A, double* multipliers);

  [[nodiscard]] const std::vector<int>& rows() const { return rows_; }
  /// How much the least independent of them adds to the others.
  [[nodiscard]] double regularity() const { return rows_.empty() ? 1 : row_space_.pivot(rank() - 1); }
  /// Of a factorization and a solution, with this many rows.
  [[nodiscard]] long operations(long rank) const;
  /// The unknowns that hᵀH h leaves undetermined, given the natural size of each diagonal entry of H, and their units.
  [[nodiscard]] std::vector<int> undetermined(const Vector& diagonal_sizes, const Vector& units) const;
  [[nodiscard]] bool is_definite() const { return is_positive_definite(reduced_); }

 private:
  [[nodiscard]] int rank() const { return static_cast<int>(rows_.size()); }
  void weigh(const Matrix& A, const Vector& inertias);

  int n_, g_;
  const double* H_ = nullptr;
  std::vector<int> rows_, dependent_, independent_;
  Matrix scratch_, slopes_, reduced_;  // slopes_[k] is how the dependent unknowns follow independent number k
  Lu<double> dependent_lu_, reduced_lu_;
  RowSpace row_space_, column_space_;
  Vector x_, small_, force_, weights_;
};

}  // namespace appell::runtime
