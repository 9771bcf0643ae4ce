// The space of a sparse matrix's rows: Aᵀ = Q R by plane rotations, in a structure that is found once (George and Heath
// 1980). A row that adds too little to those before it is left out as it is met (Heath 1982). Q is not kept: it is Aᵀ
// R⁻¹.
//
// Cholesky's method would give the same R from A Aᵀ, but with half the digits: too few to tell a redundant bar of a
// long truss from a needed one.
#pragma once

#include "numerics/sparse_factors.h"

namespace appell::numerics {

class SparseRowSpace {
 public:
  /// Leaves out the rows that add no more than `tolerance`, and those that are `left_out`, if that is given.
  /// With `damping`, R is that of A Aᵀ + damping I.
  void factor(const SparseMatrix& A, double tolerance = rank_tolerance, const std::vector<bool>& left_out = {},
              double damping = 0);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] bool uses(int row) const { return R_.values[R_.starts[place_[row]]] != 0; }
  /// How much a row adds to those in use that are taken before it.
  [[nodiscard]] double pivot(int row) const { return pivots_[place_[row]]; }
  [[nodiscard]] const SparseMatrix& matrix() const { return A_; }

  /// The solution of least norm of the rows in use, in an orthonormal basis: one number for each row.
  void coordinates(const Vector& sides, Vector& result);
  /// That solution itself.
  void least_norm(const Vector& sides, Vector& x);
  /// Removes the part of x that lies in the rows in use. `weights` gets the multiple of each row that it was.
  void reject(double* x, Vector& weights);
  void reject(double* x) { reject(x, weights_); }
  /// Replaces a multiple of each row by those of least norm that have the same sum. They are multiples of the rows as
  /// they were before each was divided by its divisor.
  void minimize(const Vector& divisors, double* multiples);

 private:
  void analyse();
  /// Rotates `work_`, whose first entry is at this place, into R.
  void absorb(int place);
  void forward(const Vector& sides);
  /// Turns sides into (R Rᵀ)⁻¹ of them.
  void solve_normal(Vector& sides);

  SparseMatrix A_;
  SparseMatrix R_;                  // each row starts with its diagonal entry, which is 0 while the row is empty
  SparseMatrix columns_;            // those of A, by their first rows; a value is the place of that entry in A
  std::vector<int> order_, place_;  // the row at each place, and the reverse
  Vector pivots_, work_, sides_, weights_;
  double damping_ = 0;
  int rank_ = 0;
};

/// Least norms and projections for a matrix of any size: by `RowSpace`, or where that pays by `SparseRowSpace`. A large
/// one that is square and regular but for empty rows and columns takes LU, which fills far less.
class LeastNorm {
 public:
  /// Rows that add no more than `tolerance` are left out.
  void factor(const SparseMatrix& A, double tolerance = rank_tolerance);
  /// `solve` then gives Aᵀ(A Aᵀ + damping I)⁻¹ of its sides.
  void factor_damped(const SparseMatrix& A, double damping);

  [[nodiscard]] int rank() const { return rank_; }
  void solve(const Vector& sides, Vector& x);
  /// Removes the part of x that lies in the rows.
  void reject(double* x);

 private:
  bool factor_square(const SparseMatrix& A, double tolerance);

  RowSpace dense_;
  SparseRowSpace sparse_;
  SparseLu<double> square_;
  std::vector<int> rows_, columns_;  // of the square part
  bool is_sparse_ = false, is_square_ = false;
  int rank_ = 0, cols_ = 0;
};

}  // namespace appell::numerics
