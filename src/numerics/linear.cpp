#include "numerics/linear.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <Eigen/QR>
#include <algorithm>
#include <numeric>

namespace appell::numerics {
namespace {

template <class Scalar>
using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

}  // namespace

double max_norm(const double* x, Eigen::Index count) {
  double most = 0;
  for (int i = 0; i < count; ++i) most = std::isnan(x[i]) ? x[i] : std::max(most, std::abs(x[i]));
  return most;
}

double inner(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

bool all_finite(const Vector& x) {
  return std::all_of(x.begin(), x.end(), [](double value) { return std::isfinite(value); });
}

bool is_positive_definite(const Matrix& symmetric) {
  return symmetric.rows() == 0 || Eigen::LLT<Dense<double>>(symmetric).info() == Eigen::Success;
}

std::vector<int> indices(int first, int count) {
  std::vector<int> result(count);
  std::iota(result.begin(), result.end(), first);
  return result;
}

Matrix solved(const Matrix& square, const Matrix& sides) {
  // Lu pivots along a row, which suits columns of like size.
  Eigen::VectorXd units(square.cols());
  for (int j = 0; j < units.size(); ++j) units[j] = std::exp2(-std::logb(square.col(j).cwiseAbs().maxCoeff()));
  Lu<double> lu;
  lu.factor(square * units.asDiagonal());
  Matrix x = sides.transpose();
  for (int k = 0; k < x.rows(); ++k) lu.solve(x.row(k).data());
  return units.asDiagonal() * x.transpose();
}

// Eigen holds P Bᵀ = L U for our B. The substitutions are plain loops: at our sizes, Eigen's cost more to enter.
template <class Scalar>
struct Lu<Scalar>::Data {
  Eigen::PartialPivLU<Dense<Scalar>> lu;
  std::vector<Scalar> work;
};

template <class Scalar>
Lu<Scalar>::Lu() : data_(std::make_unique<Data>()) {}

template <class Scalar>
Lu<Scalar>::Lu(const Lu& other) : data_(std::make_unique<Data>(*other.data_)) {}

template <class Scalar>
Lu<Scalar>::~Lu() = default;

template <class Scalar>
void Lu<Scalar>::factor(const MatrixOf<Scalar>& square) {
  data_->work.resize(square.rows());
  if (square.rows() > 0) data_->lu.compute(square.transpose());
}

template <class Scalar>
void Lu<Scalar>::solve(Scalar* x) const {
  std::vector<Scalar>& w = data_->work;
  const int n = static_cast<int>(w.size());
  if (n == 0) return;
  const Dense<Scalar>& m = data_->lu.matrixLU();
  for (int i = 0; i < n; ++i)
    w[i] = (x[i] - std::inner_product(w.begin(), w.begin() + i, &m(0, i), Scalar())) / m(i, i);
  for (int i = n - 2; i >= 0; --i) w[i] -= std::inner_product(w.begin() + i + 1, w.end(), &m(i + 1, i), Scalar());
  for (int i = 0; i < n; ++i) x[i] = w[data_->lu.permutationP().indices()[i]];
}

template <class Scalar>
void Lu<Scalar>::solve_transposed(Scalar* x) const {
  std::vector<Scalar>& w = data_->work;
  const int n = static_cast<int>(w.size());
  if (n == 0) return;
  const Dense<Scalar>& m = data_->lu.matrixLU();
  for (int i = 0; i < n; ++i) w[data_->lu.permutationP().indices()[i]] = x[i];
  for (int j = 0; j < n; ++j) {
    for (int i = j + 1; i < n; ++i) w[i] -= m(i, j) * w[j];
  }
  for (int j = n - 1; j >= 0; --j) {
    x[j] = w[j] / m(j, j);
    for (int i = 0; i < j; ++i) w[i] -= m(i, j) * x[j];
  }
}

template class Lu<double>;
template class Lu<std::complex<double>>;

struct RowSpace::Data {
  Eigen::ColPivHouseholderQR<Dense<double>> qr;
  int size = 0, length = 0;

  void reflect(double* x, int k) const {
    const double* v = &qr.matrixQR()(0, k);
    const double along = qr.hCoeffs()[k] * std::inner_product(x + k + 1, x + length, v + k + 1, x[k]);
    x[k] -= along;
    for (int i = k + 1; i < length; ++i) x[i] -= along * v[i];
  }
};

RowSpace::RowSpace() : data_(std::make_unique<Data>()) {}

RowSpace::RowSpace(const RowSpace& other) : data_(std::make_unique<Data>(*other.data_)) {}

RowSpace::~RowSpace() = default;

void RowSpace::factor(const Matrix& matrix) {
  data_->size = std::min(matrix.rows(), matrix.cols());
  data_->length = matrix.cols();
  if (data_->size > 0) data_->qr.compute(matrix.transpose());
}

int RowSpace::rank(double tolerance) const {
  int count = 0;
  while (count < data_->size && pivot(count) > tolerance) ++count;
  return count;
}

int RowSpace::row(int i) const { return data_->qr.colsPermutation().indices()[i]; }

double RowSpace::pivot(int i) const { return std::abs(data_->qr.matrixQR()(i, i)); }

void RowSpace::coordinates(const Vector& sides, int count, Vector& result) const {
  result.assign(data_->length, 0);
  for (int i = 0; i < count; ++i) {
    const double* column = &data_->qr.matrixQR()(0, i);
    result[i] = (sides[row(i)] - std::inner_product(column, column + i, result.begin(), 0.0)) / column[i];
  }
}

void RowSpace::combine(Vector& coordinates, int count) const {
  std::fill(coordinates.begin() + count, coordinates.end(), 0);
  for (int k = count - 1; k >= 0; --k) data_->reflect(coordinates.data(), k);
}

Matrix RowSpace::basis(int first, int count) const {
  Matrix result = Matrix::Zero(count, data_->length);
  for (int i = 0; i < count; ++i) {
    result(i, first + i) = 1;
    for (int k = std::min(first + count, data_->size) - 1; k >= 0; --k) data_->reflect(result.row(i).data(), k);
  }
  return result;
}

void RowSpace::reject(double* x, int count) const {
  for (int k = 0; k < count; ++k) data_->reflect(x, k);
  std::fill(x, x + count, 0);
  for (int k = count - 1; k >= 0; --k) data_->reflect(x, k);
}

}  // namespace appell::numerics
