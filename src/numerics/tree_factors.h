// M = Lᵀ D L, from the last unknown to the first (Featherstone 2005). Where those are declared from the root of a tree
// to its leaves, no zero is filled in, and a sparse vector stays sparse when half of the solve is done.
#pragma once

#include "numerics/sparse.h"

namespace appell::numerics {

class TreeFactors {
 public:
  /// For the pattern of a lower triangle, with its diagonal.
  explicit TreeFactors(const SparseMatrix& lower);

  /// Of a factorization.
  [[nodiscard]] double operations() const;
  /// Takes the entries, in the pattern's order. Returns whether M is positive definite.
  bool factor(const double* entries);
  /// Each row times (√D L)⁻¹. So the product of two results is that of the rows through M⁻¹.
  void halve(const SparseMatrix& rows, SparseMatrix& result);
  /// The other half: replaces w by (√D L)⁻¹ w.
  void finish(double* w) const;
  /// Replaces x by M⁻¹ x.
  void solve(double* x) const;

 private:
  /// The rows of one point of contact end at the same leaf, and go down the tree together.
  using Bundle = Eigen::Array4d;
  void halve_bundle(const SparseMatrix& rows, int first, int count, SparseMatrix& result);

  std::vector<int> parents_;
  SparseMatrix L_;           // each row holds its diagonal, and then its ancestors from the nearest on
  std::vector<int> places_;  // there, of each entry of the pattern
  std::vector<int> reached_;
  std::vector<char> is_reached_;
  std::vector<Bundle> spread_;
};

}  // namespace appell::numerics
