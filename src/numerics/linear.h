// Dense linear algebra, on Eigen. Once sized, the factorizations do not allocate.
#pragma once

#include <Eigen/Core>
#include <complex>
#include <memory>
#include <vector>

#include "numerics/rank.h"

namespace appell::numerics {

using Vector = std::vector<double>;
/// By rows, as a tape gives them.
template <class Scalar>
using MatrixOf = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Matrix = MatrixOf<double>;

/// NaN if any entry is.
double max_norm(const double* x, Eigen::Index count);
inline double max_norm(const Vector& x) { return max_norm(x.data(), std::ssize(x)); }
inline double max_norm(const Matrix& A) { return max_norm(A.data(), A.size()); }
double inner(const Vector& a, const Vector& b);
bool all_finite(const Vector& x);
bool is_positive_definite(const Matrix& symmetric);

/// `count` numbers from `first` on.
std::vector<int> indices(int first, int count);
inline Matrix rows_of(const Matrix& A, const std::vector<int>& rows) { return A(rows, Eigen::seqN(0, A.cols())); }
/// The solution for each column of the sides.
Matrix solved(const Matrix& square, const Matrix& sides);

/// LU with partial pivoting. A singular matrix gives solutions that are not finite.
template <class Scalar>
class Lu {
 public:
  Lu();
  Lu(const Lu& other);
  Lu& operator=(const Lu&) = delete;
  ~Lu();

  void factor(const MatrixOf<Scalar>& square);
  void solve(Scalar* x) const;
  void solve_transposed(Scalar* x) const;

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

/// An orthonormal basis of a matrix's rows, by QR with pivoting: the most independent row first.
class RowSpace {
 public:
  RowSpace();
  RowSpace(const RowSpace& other);
  RowSpace& operator=(const RowSpace&) = delete;
  ~RowSpace();

  void factor(const Matrix& matrix);
  [[nodiscard]] int rank(double tolerance = rank_tolerance) const;
  /// The i-th row taken, and how much it adds to those before.
  [[nodiscard]] int row(int i) const;
  [[nodiscard]] double pivot(int i) const;

  /// The solution of least norm of the first `count` rows taken, in the basis.
  void coordinates(const Vector& sides, int count, Vector& result) const;
  /// The vector with these first coordinates.
  void combine(Vector& coordinates, int count) const;
  void least_norm(const Vector& sides, int count, Vector& result) const {
    coordinates(sides, count, result);
    combine(result, count);
  }
  /// Removes the part of x that lies in the first `count` rows.
  void reject(double* x, int count) const;
  /// `count` vectors of the basis as rows, from `first` on. Those past the rank span the null space.
  [[nodiscard]] Matrix basis(int first, int count) const;

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace appell::numerics
