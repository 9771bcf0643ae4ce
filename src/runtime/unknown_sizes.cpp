#include "runtime/unknown_sizes.h"

#include <algorithm>
#include <cmath>

namespace appell::runtime {

UnknownSizes::UnknownSizes(int accelerations, int rows, int servos)
    : n_(accelerations), g_(rows), s_(servos), weights_(n_ + s_ + g_), sizes_(weights_.size()) {}

double UnknownSizes::force_measure(int j, double force) const {
  return weights_[j] > 0 ? std::abs(force) / weights_[j] : 0;
}

double UnknownSizes::measure(const double* x) const {
  double most = 0;
  for (int j = 0; j < n_ + s_; ++j) most = std::max(most, weights_[j] * std::abs(x[j]));
  return most;
}

void UnknownSizes::take(const ConstraintSolver& solver, const double* z, double least) {
  const std::ptrdiff_t height = n_ + g_;
  for (int j = 0; j < n_; ++j) weights_[j] = std::sqrt(solver.inertia(j));
  const SparseMatrix& A = solver.rows();
  double most = least;
  for (int k = 0; k < isize(weights_); ++k) {
    if (k >= n_) weights_[k] = 0;
    for (int j = 0; j < n_ && k >= n_ && k < n_ + s_; ++j)
      weights_[k] = std::max(weights_[k], force_measure(j, solver.border()[(k - n_) * height + j]));
    if (const int row = k - n_ - s_; row >= 0) {
      for (int l = A.starts[row]; l < A.starts[row + 1]; ++l)
        weights_[k] = std::max(weights_[k], force_measure(A.columns[l], A.values[l]));
    }
    most = std::max(most, weights_[k] * std::abs(z[k]));
  }
  for (int k = 0; k < isize(sizes_); ++k) sizes_[k] = weights_[k] > 0 ? most / weights_[k] : std::abs(z[k]);
  for (int i = 0; i < g_; ++i) pass_on(A, i, solver.border() + n_ + i, height);
  for (int i = 0; i < s_; ++i) {
    const double* servo = solver.border() + s_ * height + i * (height + s_);
    pass_on(SparseMatrix::of(Eigen::Map<const Matrix>(servo, 1, n_)), 0, servo + height, 1);
  }
}

void UnknownSizes::pass_on(const SparseMatrix& slopes, int row, const double* by_inputs, std::ptrdiff_t stride) {
  const auto each_slope = [&](const auto& visit) {
    for (int k = slopes.starts[row]; k < slopes.starts[row + 1]; ++k)
      visit(slopes.columns[k], std::abs(slopes.values[k]));
    for (int k = 0; k < s_; ++k) visit(n_ + k, std::abs(by_inputs[k * stride]));
  };
  double terms = 0;
  each_slope([&](int j, double slope) { terms += weights_[j] > 0 ? slope * sizes_[j] : 0; });
  each_slope([&](int j, double slope) {
    if (weights_[j] == 0 && slope > 0) sizes_[j] = std::max(sizes_[j], terms / slope);
  });
}

}  // namespace appell::runtime
