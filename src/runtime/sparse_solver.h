// Solves [H Aᵀ; A 0] (x, μ) = (f, γ) for a large model, in a time that follows the entries of a sparse factor.
//
// The rows to use come from a sparse QR of A. The system is factored as L D Lᵀ, in an order that takes each row after
// the unknowns that it reads: that is the range-space method, and needs no pivoting. Each solution is refined against
// the system itself. Where that does not settle, as with a massless body, an unsymmetric H or a position near a
// singular one, LU with pivoting takes over.
#pragma once

#include "numerics/sparse_factors.h"
#include "numerics/sparse_row_space.h"

namespace appell::runtime {

using namespace numerics;

class SparseSolver {
 public:
  /// From their patterns.
  SparseSolver(const SparseMatrix& H, const SparseMatrix& A);

  /// Chooses the independent rows of A, which is in its natural sizes.
  void choose(const SparseMatrix& scaled);
  void factor(const SparseMatrix& H, const SparseMatrix& A);
  /// Turns (f, γ) into (x, μ). The multiplier of a row that is not used is 0.
  void solve(double* z);
  /// Replaces multipliers by those of least norm that give the same force. Each row of A was divided by its `divisor`.
  void minimize(const SparseMatrix& scaled, const Vector& divisors, double* multipliers);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] bool uses(int row) const { return !left_out_[row]; }
  /// How much the least independent of the rows in use adds to those before it.
  [[nodiscard]] double regularity() const { return regularity_; }
  /// False, if the factors show a motion of negative energy.
  [[nodiscard]] bool is_definite() const;
  /// Of a factorization and a solution.
  [[nodiscard]] long operations() const;

 private:
  bool refine(const std::function<void(double*)>& inverse);

  int n_, g_, rank_ = 0;
  double regularity_ = 1;
  SparseRowSpace rows_;
  std::vector<bool> left_out_;
  std::vector<int> order_;               // the unknown at each place of the elimination
  SparseMatrix whole_, lower_;           // the system in that order, and its lower triangle
  std::vector<int> sources_, of_lower_;  // of each entry: its place in `entries_`, and in the whole system
  Vector entries_;                       // those of H, those of A, and a diagonal entry for each row
  SparseLdl ldl_;
  SparseLu<double> lu_;
  bool has_ldl_ = false, has_lu_ = false;
  Vector sides_, solution_, change_;
};

/// The unknowns that take part in a motion which H does not resist and the scaled rows allow. `sizes` are the natural
/// sizes of H's diagonal, and `units` those in which the rows take the unknowns.
std::vector<int> unresisted(SparseMatrix H, const SparseMatrix& scaled, const Vector& sizes, const Vector& units);

}  // namespace appell::runtime
