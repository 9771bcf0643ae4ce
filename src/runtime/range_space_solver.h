// Solves [M Aᵀ; A 0] (x, μ) = (f, γ) by applying M⁻¹ (Featherstone 2008, chapter 8):
//   S μ = A M⁻¹f − γ,   x = M⁻¹f − M⁻¹Aᵀμ,   with   S = A M⁻¹Aᵀ.
// That takes one application for each row, and one more. S has the square of A's condition, so the solver declines
// rows that are nearly dependent.
#pragma once

#include "runtime/mass_tapes.h"

namespace appell::runtime {

class RangeSpaceSolver {
 public:
  RangeSpaceSolver(const mechanics::Residual& residual, const Workspace& workspace);

  MassTapes mass;

  /// A and the list of its independent rows must stay in place while they are used. Returns whether
  /// M and S are regular enough.
  bool factor(const SparseMatrix& A, const std::vector<int>& rows);
  /// Turns (f, γ) into (x, μ). The multiplier of a row that was left out is 0.
  void solve(double* z);
  /// Of a factorization and a solution, with this many rows.
  [[nodiscard]] long operations(long rank) const;

 private:
  /// The i-th of the rows in use, times x.
  [[nodiscard]] double row_times(int i, const double* x) const { return A_->row_times((*rows_)[i], x); }

  int n_;
  long entries_;  // of A
  const SparseMatrix* A_ = nullptr;
  const std::vector<int>* rows_ = nullptr;
  Matrix responses_, lower_;  // responses_[i] is M⁻¹ times a row, and lower_ the Cholesky factor of S
  Vector sides_, change_;
};

}  // namespace appell::runtime
