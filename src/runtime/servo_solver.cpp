#include "runtime/servo_solver.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace appell::runtime {

ServoSolver::ServoSolver(int accelerations, int rows, int servos)
    : n_(accelerations), g_(rows), s_(servos), open_(n_ + g_) {
  responses_.setZero(s_, n_ + g_);
  for (Matrix* square : {&S_, &remembered_, &largest_}) square->setZero(s_, s_);
}

const double* ServoSolver::servo_row(int i) const {
  return border_ + static_cast<std::size_t>(s_) * (n_ + g_) + static_cast<std::size_t>(i) * (n_ + g_ + s_);
}

void ServoSolver::solve_open(ConstraintSolver& solver, double* z) const {
  solver.solve(z);
  if (reads_multipliers_) solver.minimize(z + n_);
}

void ServoSolver::factor(ConstraintSolver& solver) {
  border_ = solver.border();
  reads_multipliers_ = false;
  for (int i = 0; i < s_; ++i) reads_multipliers_ = reads_multipliers_ || max_norm(servo_row(i) + n_, g_) > 0;
  std::copy_n(border_, responses_.size(), responses_.data());
  for (int k = 0; k < s_; ++k) {
    solve_open(solver, responses_.row(k).data());
    for (int i = 0; i < s_; ++i) {
      const double* row = servo_row(i);
      S_(i, k) = row[n_ + g_ + k] - std::inner_product(row, row + n_ + g_, responses_.row(k).data(), 0.0);
    }
  }
  lu_.factor(S_);
  find_determinant();
}

void ServoSolver::solve(ConstraintSolver& solver, double* z) {
  double *u = z + n_, *multipliers = u + s_;
  std::copy_n(z, n_, open_.begin());
  std::copy_n(multipliers, g_, open_.begin() + n_);
  solve_open(solver, open_.data());
  for (int i = 0; i < s_; ++i) u[i] -= std::inner_product(open_.begin(), open_.end(), servo_row(i), 0.0);
  lu_.solve(u);
  for (int k = 0; k < s_; ++k) {
    for (int j = 0; j < n_ + g_; ++j) open_[j] -= responses_(k, j) * u[k];
  }
  std::copy_n(open_.begin(), n_, z);
  std::copy_n(open_.begin() + n_, g_, multipliers);
}

/// As a sign and a logarithm, which many servos cannot overflow.
void ServoSolver::find_determinant() {
  scratch_ = S_;
  sign_ = 1;
  log_size_ = 0;
  for (int k = 0; k < s_; ++k) {
    int best = k;
    for (int i = k + 1; i < s_; ++i) best = std::abs(scratch_(i, k)) > std::abs(scratch_(best, k)) ? i : best;
    if (best != k) scratch_.row(k).swap(scratch_.row(best));
    const double pivot = scratch_(k, k);
    if ((pivot < 0) != (best != k)) sign_ = -sign_;
    log_size_ += std::log(std::abs(pivot));
    for (int i = k + 1; i < s_; ++i) {
      for (int j = k + 1; j < s_; ++j) scratch_(i, j) -= scratch_(i, k) / pivot * scratch_(k, j);
    }
  }
}

void ServoSolver::remember() {
  remembered_ = S_;
  remembered_sign_ = sign_;
  remembered_log_size_ = log_size_;
  largest_ = largest_.cwiseMax(S_.cwiseAbs());
}

bool ServoSolver::keeps(double share) const {
  return remembered_sign_ == 0 || (sign_ == remembered_sign_ && std::exp(log_size_ - remembered_log_size_) >= share);
}

std::pair<int, double> ServoSolver::weakest() const {
  constexpr double nonzero = std::numeric_limits<double>::min();
  Vector units(s_, nonzero);
  for (int i = 0; i < s_; ++i) {
    for (int k = 0; k < s_; ++k) units[k] = std::max(units[k], largest_(i, k));
  }
  Matrix scaled = S_.allFinite() ? S_ : remembered_;
  for (int i = 0; i < s_; ++i) {
    double size = nonzero;
    for (int k = 0; k < s_; ++k) size = std::max(size, largest_(i, k) / units[k]);
    for (int k = 0; k < s_; ++k) scaled(i, k) = scaled(i, k) / units[k] / size;
  }
  RowSpace space;
  space.factor(scaled);
  return {space.row(s_ - 1), space.pivot(s_ - 1)};
}

}  // namespace appell::runtime
