#include "numerics/shifted_jacobian.h"

#include <cmath>
#include <limits>

namespace appell::numerics {
namespace {

/// The further equations have no side, and the factors are those of J − σ I.
template <class Scalar>
void solve_extended(const SparseLu<Scalar>& lu, int size, std::vector<Scalar>& x) {
  const std::size_t own = x.size();
  for (Scalar& entry : x) entry = -entry;
  x.resize(size);
  lu.solve(x.data());
  x.resize(own);
}

}  // namespace

void ShiftedJacobian::multiply(Vector& x) {
  if (!is_sparse_) {
    Eigen::Map<Eigen::VectorXd> vector(x.data(), n_);
    vector = Eigen::VectorXd(dense_ * vector);
    return;
  }
  Vector whole = x, inner(sparse_.rows() - n_);
  whole.resize(sparse_.rows());
  for (int i = n_; i < sparse_.rows(); ++i) inner[i - n_] = -sparse_.row_times(i, whole.data());
  if (!inner.empty()) inner_lu_.solve(inner.data());
  std::ranges::copy(inner, whole.begin() + n_);
  for (int i = 0; i < n_; ++i) x[i] = sparse_.row_times(i, whole.data());
}

void ShiftedJacobian::take(double t, const Vector& y) {
  is_sparse_ = ode_.sparse_jacobian && ode_.sparse_jacobian(t, y, sparse_);
  if (!is_sparse_) ode_.jacobian(t, y, dense_);
  if (is_sparse_ && sparse_.rows() > n_) {
    const std::vector<int> inner = indices(n_, sparse_.rows() - n_);
    inner_lu_.factor(sparse_.part(inner, inner));
  }
  // The mean growth of a vector under J.
  constexpr int power_passes = 16, settling_passes = 4;
  Vector x(n_);
  for (int i = 0; i < n_; ++i) x[i] = std::sin(1.0 + 1.0 * i * i);
  double growth = 0;
  for (int pass = 0; pass < power_passes; ++pass) {
    multiply(x);
    const double size = max_norm(x) + std::numeric_limits<double>::min();
    for (double& entry : x) entry /= size;
    if (pass >= settling_passes) growth += std::log(size) / (power_passes - settling_passes);
  }
  fastest_ = std::exp(growth);
}

void ShiftedJacobian::factor(double real_shift, Complex complex_shift) {
  if (is_sparse_) {
    sparse_real_lu_.factor(sparse_, real_shift, n_);
    sparse_complex_lu_.factor(sparse_, complex_shift, n_);
    return;
  }
  Matrix real = -dense_;
  MatrixOf<Complex> complex = real.cast<Complex>();
  real.diagonal().array() += real_shift;
  complex.diagonal().array() += complex_shift;
  real_lu_.factor(real);
  complex_lu_.factor(complex);
}

void ShiftedJacobian::solve(Vector& x) {
  is_sparse_ ? solve_extended(sparse_real_lu_, sparse_.rows(), x) : real_lu_.solve(x.data());
}

void ShiftedJacobian::solve(std::vector<Complex>& x) {
  is_sparse_ ? solve_extended(sparse_complex_lu_, sparse_.rows(), x) : complex_lu_.solve(x.data());
}

}  // namespace appell::numerics
