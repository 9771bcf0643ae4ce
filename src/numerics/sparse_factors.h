// Eigen's sparse factorizations. Each analyses a pattern once, and again only if it is given another.
#pragma once

#include "numerics/sparse.h"

namespace appell::numerics {

/// An order of elimination with little fill, for the pattern of this square matrix plus its transpose (Amestoy, Davis
/// and Duff 1996).
std::vector<int> minimum_degree_order(const SparseMatrix& square);

/// L D Lᵀ with no pivoting, in the order in which the rows stand. A copy has to factor anew.
class SparseLdl {
 public:
  SparseLdl();
  SparseLdl(const SparseLdl& other);
  SparseLdl& operator=(const SparseLdl&) = delete;
  ~SparseLdl();

  /// Takes the lower triangle. Returns whether no pivot is 0.
  bool factor(const SparseMatrix& lower);
  [[nodiscard]] Vector pivots() const;
  void solve(double* x) const;
  /// The x for which xᵀ A x is this pivot.
  [[nodiscard]] Vector direction(int pivot) const;
  /// The entries of L.
  [[nodiscard]] long size() const;

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

/// LU with partial pivoting, of a square matrix whose rows it scales alike. A singular matrix gives solutions that are
/// no numbers. A copy has to factor anew.
template <class Scalar>
class SparseLu {
 public:
  SparseLu();
  SparseLu(const SparseLu& other);
  SparseLu& operator=(const SparseLu&) = delete;
  ~SparseLu();

  /// Of the matrix less `shift` on the first `shifted` entries of its diagonal. Returns whether it is regular.
  bool factor(const SparseMatrix& square, Scalar shift = {}, int shifted = 0);
  void solve(Scalar* x) const;

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace appell::numerics
