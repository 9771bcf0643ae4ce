#include "numerics/sparse_factors.h"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <cmath>

namespace appell::numerics {
namespace {

/// Stored by columns, the same arrays are the transpose.
Eigen::Map<const Eigen::SparseMatrix<double>> transpose_view(const SparseMatrix& A) {
  return {A.cols, A.rows(), std::ssize(A.values), A.starts.data(), A.columns.data(), A.values.data()};
}

}  // namespace

std::vector<int> minimum_degree_order(const SparseMatrix& square) {
  if (square.rows() == 0) return {};
  Eigen::SparseMatrix<double> diagonal(square.rows(), square.rows());
  diagonal.setIdentity();  // the method takes a row with no diagonal entry for a dense one
  const Eigen::SparseMatrix<double> pattern = transpose_view(square) + diagonal;
  Eigen::AMDOrdering<int>::PermutationType order;
  Eigen::AMDOrdering<int>()(pattern, order);
  return {order.indices().begin(), order.indices().end()};
}

struct SparseLdl::Data {
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>, Eigen::Upper, Eigen::NaturalOrdering<int>> ldl;
  Eigen::SparseMatrix<double> upper;
  SparseMatrix analysed;
  Eigen::VectorXd inverses;  // of the pivots
};

SparseLdl::SparseLdl() : data_(std::make_unique<Data>()) {}

SparseLdl::SparseLdl(const SparseLdl& /*other*/) : SparseLdl() {}

SparseLdl::~SparseLdl() = default;

bool SparseLdl::factor(const SparseMatrix& lower) {
  if (!lower.has_pattern_of(data_->analysed)) {
    data_->analysed = lower;
    data_->upper = transpose_view(lower);
    data_->ldl.analyzePattern(data_->upper);
  }
  std::ranges::copy(lower.values, data_->upper.valuePtr());
  data_->ldl.factorize(data_->upper);
  if (data_->ldl.info() != Eigen::Success) return false;
  data_->inverses = data_->ldl.vectorD().cwiseInverse();
  return true;
}

Vector SparseLdl::pivots() const {
  const Eigen::VectorXd pivots = data_->ldl.vectorD();
  return {pivots.begin(), pivots.end()};
}

void SparseLdl::solve(double* x) const {
  Eigen::Map<Eigen::VectorXd> vector(x, data_->inverses.size());
  data_->ldl.matrixL().solveInPlace(vector);
  vector.array() *= data_->inverses.array();
  data_->ldl.matrixU().solveInPlace(vector);
}

Vector SparseLdl::direction(int pivot) const {
  Eigen::VectorXd x = Eigen::VectorXd::Unit(data_->inverses.size(), pivot);
  data_->ldl.matrixU().solveInPlace(x);
  return {x.begin(), x.end()};
}

long SparseLdl::size() const { return static_cast<long>(data_->ldl.matrixL().nestedExpression().nonZeros()); }

template <class Scalar>
struct SparseLu<Scalar>::Data {
  Eigen::SparseLU<Eigen::SparseMatrix<Scalar>> lu;
  SparseMatrix analysed;
  Eigen::VectorXd scales;
  bool is_regular = false;
};

template <class Scalar>
SparseLu<Scalar>::SparseLu() : data_(std::make_unique<Data>()) {}

template <class Scalar>
SparseLu<Scalar>::SparseLu(const SparseLu& /*other*/) : SparseLu() {}

template <class Scalar>
SparseLu<Scalar>::~SparseLu() = default;

template <class Scalar>
bool SparseLu<Scalar>::factor(const SparseMatrix& square, Scalar shift, int shifted) {
  const SparseMatrix whole = square.plus(1, SparseMatrix::diagonal(Vector(square.cols))),
                     by_columns = whole.transposed();
  data_->scales.resize(whole.rows());
  for (int i = 0; i < whole.rows(); ++i) {
    const double size = std::max(whole.row_norm(i), i < shifted ? std::abs(shift) : 0);
    data_->scales[i] = std::isnormal(size) ? std::exp2(-std::logb(size)) : 1;
  }
  std::vector<Scalar> values(by_columns.values.size());
  for (int j = 0; j < whole.cols; ++j) {
    for (int k = by_columns.starts[j]; k < by_columns.starts[j + 1]; ++k) {
      const int i = by_columns.columns[k];
      values[k] = data_->scales[i] * (by_columns.values[k] - (i == j && i < shifted ? shift : Scalar()));
    }
  }
  const Eigen::SparseMatrix<Scalar> matrix = Eigen::Map<const Eigen::SparseMatrix<Scalar>>(
      whole.rows(), whole.cols, std::ssize(values), by_columns.starts.data(), by_columns.columns.data(), values.data());
  if (!whole.has_pattern_of(data_->analysed)) {
    data_->analysed = whole;
    data_->lu.analyzePattern(matrix);
  }
  data_->is_regular = all_finite(whole.values);
  if (data_->is_regular) data_->lu.factorize(matrix);
  return data_->is_regular = data_->is_regular && data_->lu.info() == Eigen::Success;
}

template <class Scalar>
void SparseLu<Scalar>::solve(Scalar* x) const {
  using Column = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  Eigen::Map<Column> vector(x, data_->scales.size());
  if (!data_->is_regular) return static_cast<void>(vector.setConstant(NAN));
  const Column sides = data_->scales.asDiagonal() * vector, solution = data_->lu.solve(sides);
  vector = solution;
}

template class SparseLu<double>;
template class SparseLu<std::complex<double>>;

}  // namespace appell::numerics
