#include "runtime/corrections.h"

#include <algorithm>
#include <cmath>

namespace appell::runtime {

void DenseCorrection::factor(const SparseMatrix& jacobian) {
  jacobian.write_to(dense_);
  space_.factor(dense_);
  found_ = space_.rank();
}

void DenseCorrection::start(const SparseMatrix& jacobian) {
  dense_.setZero(jacobian.rows(), jacobian.cols);
  factor(jacobian);
  accept();
}

void DenseCorrection::step(const SparseMatrix& jacobian, const Vector& sides, bool linear, const Doubt& doubts,
                           Vector& result) {
  factor(jacobian);
  held_ = linear ? found_ : std::min(held_, found_);
  space_.coordinates(sides, held_, result);
  for (used_ = 0; used_ < held_ && !doubts(space_.pivot(used_), std::abs(result[used_]));) ++used_;
  space_.combine(result, used_);
}

WeakestRow DenseCorrection::weakest() const {
  return rank_ > 0 ? WeakestRow{space_.row(rank_ - 1), space_.pivot(rank_ - 1)} : WeakestRow{};
}

std::vector<bool> SparseCorrection::unused_rows(const SparseRowSpace& space) {
  std::vector<bool> unused(space.matrix().rows());
  for (int i = 0; i < std::ssize(unused); ++i) unused[i] = !space.uses(i) && !space.matrix().is_empty(i);
  return unused;
}

void SparseCorrection::start(const SparseMatrix& jacobian) {
  space_.factor(jacobian);
  dependent_ = found_ = unused_rows(space_);
}

void SparseCorrection::step(const SparseMatrix& jacobian, const Vector& sides, bool linear, const Doubt& doubts,
                            Vector& result) {
  if (linear) held_.assign(held_.size(), false);
  space_.factor(jacobian, rank_tolerance, held_);
  held_rank_ = space_.rank();
  held_ = found_ = unused_rows(space_);
  space_.coordinates(sides, coordinates_);
  std::vector<bool> left_out = held_;
  weakest_ = {};
  for (int i = 0; i < jacobian.rows(); ++i) {
    if (!dependent_[i] && !jacobian.is_empty(i) && (weakest_.row < 0 || space_.pivot(i) < weakest_.pivot))
      weakest_ = {i, space_.pivot(i)};
    if (space_.uses(i) && doubts(space_.pivot(i), std::abs(coordinates_[i]))) left_out[i] = true;
  }
  if (left_out != held_) space_.factor(jacobian, rank_tolerance, left_out);
  space_.least_norm(sides, result);
}

bool SparseCorrection::gains_rank() {
  if (std::ranges::count(held_, true) == 0) return false;
  unheld_.factor(space_.matrix());
  held_ = found_ = unused_rows(unheld_);
  return unheld_.rank() > held_rank_;
}

}  // namespace appell::runtime
