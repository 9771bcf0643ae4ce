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
  double most = least;
  for (int k = 0; k < isize(weights_); ++k) {
    if (k >= n_) {
      const double* force = k < n_ + s_ ? solver.border() + (k - n_) * height : solver.row(k - n_ - s_);
      weights_[k] = 0;
      for (int j = 0; j < n_; ++j) weights_[k] = std::max(weights_[k], force_measure(j, force[j]));
    }
    most = std::max(most, weights_[k] * std::abs(z[k]));
  }
  for (int k = 0; k < isize(sizes_); ++k) sizes_[k] = weights_[k] > 0 ? most / weights_[k] : std::abs(z[k]);
  for (int i = 0; i < g_; ++i) pass_on(solver.row(i), solver.border() + n_ + i, height);
  for (int i = 0; i < s_; ++i) {
    const double* servo = solver.border() + s_ * height + i * (height + s_);
    pass_on(servo, servo + height, 1);
  }
}

void UnknownSizes::pass_on(const double* slopes, const double* by_inputs, std::ptrdiff_t stride) {
  const auto slope = [&](int j) { return std::abs(j < n_ ? slopes[j] : by_inputs[(j - n_) * stride]); };
  double terms = 0;
  for (int j = 0; j < n_ + s_; ++j) terms += weights_[j] > 0 ? slope(j) * sizes_[j] : 0;
  for (int j = 0; j < n_ + s_; ++j) {
    if (weights_[j] == 0 && slope(j) > 0) sizes_[j] = std::max(sizes_[j], terms / slope(j));
  }
}

}  // namespace appell::runtime
