#include "numerics/contact_problem.h"

#include <algorithm>
#include <cmath>

#include "numerics/coulomb.h"

namespace appell::numerics {
namespace {

/// A row that keeps less than this share of its mobility cannot move; one that adds less to the others depends on them.
constexpr double least_mobility = 1e-13, least_contact_pivot = 1e-12;

}  // namespace

void ContactProblem::take_unit(int first, int count) {
  double own = 0, free = 0;
  for (int i = first; i < first + count; ++i) {
    own = std::max(own, std::abs(W(i, i)));
    free = std::max(free, mobilities[i]);
  }
  if (own <= least_mobility * free) {
    W.middleRows(first, count).setZero();
    own = free > 0 ? free : 1;
  }
  std::fill_n(units_.begin() + first, count, 1 / std::sqrt(own));
}

void ContactProblem::scale() {
  units_.resize(W.rows());
  for (const Cone& cone : cones) {
    if (cone.normal >= 0) take_unit(cone.normal, 1);
    if (cone.count > 0) take_unit(cone.first, cone.count);
  }
  for (int i = 0; i < W.rows(); ++i) {
    for (int k = 0; k < W.cols(); ++k) W(i, k) *= units_[i] * units_[k];
  }
}

int ContactProblem::factor(std::optional<int> rank) {
  const int size = static_cast<int>(W.rows());
  if (size > 0) rows_.factor(W);
  rank_ = size == 0 ? 0 : std::min(rank.value_or(size), rows_.rank(rank ? 0 : least_contact_pivot));
  if (rank_ == size || rank_ == 0) return rank_;
  independent_.resize(rank_, size);
  for (int i = 0; i < rank_; ++i) {
    for (int k = 0; k < size; ++k) independent_(i, k) = W(rows_.row(i), k) / units_[k];
  }
  forces_.factor(independent_);
  return rank_;
}

void ContactProblem::solve(const Vector& b, Vector& x) {
  const int size = static_cast<int>(W.rows());
  x.assign(size, 0);
  if (rank_ == 0) return;
  sides_.resize(rank_);
  for (int i = 0; i < rank_; ++i) {
    const int row = rank_ == size ? i : rows_.row(i);
    sides_[i] = -b[row] * units_[row];
  }
  (rank_ == size ? rows_ : forces_).least_norm(sides_, rank_, x);
  for (int i = 0; i < size && rank_ == size; ++i) x[i] *= units_[i];
}

void ContactProblem::distribute(Vector& x) {
  const auto is_within = [&](const Cone& cone) { return cone.contains(x.data()); };
  if (rank_ == 0 || rank_ == W.rows() || std::ranges::all_of(cones, is_within)) return;
  Matrix basis = forces_.basis(0, rank_);
  if (x != last_.least || cones != last_.cones || basis.rows() != last_.basis.rows() || basis != last_.basis) {
    last_ = {cones, std::move(basis), x, x};
    keep_within(cones, last_.basis, last_.within);
  }
  x = last_.within;
}

int ContactProblem::redundancy() const {
  int forces = 0;
  RowSpace space;
  for (const Cone& cone : cones) {
    forces += cone.normal < 0 ? 0 : 1;
    if (cone.count == 0) continue;
    space.factor(W.block(cone.first, cone.first, cone.count, cone.count));
    forces += space.rank(least_contact_pivot);
  }
  return forces - rank_;
}

std::optional<Vector> ContactProblem::solve_coulomb(const Vector& b) const {
  Cones scaled = cones;
  for (Cone& cone : scaled) {
    if (cone.count > 0) cone.coefficient *= (cone.normal < 0 ? 1 : units_[cone.normal]) / units_[cone.first];
  }
  Vector sides(b.size());
  std::ranges::transform(b, units_, sides.begin(), std::multiplies<>());
  std::optional<Vector> x = coulomb_forces(W, sides, scaled);
  if (x) std::ranges::transform(*x, units_, x->begin(), std::multiplies<>());
  return x;
}

}  // namespace appell::numerics
