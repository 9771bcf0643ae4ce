#include "runtime/null_space_solver.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace appell::runtime {
namespace {

/// In choosing the dependent unknowns, none counts as lighter than this share of the heaviest.
constexpr double least_inertia = 1e-16;
/// A motion is undetermined if it meets less than this share of the inertia of the unknowns in it.
constexpr double least_resistance = 1e-14;
/// An unknown takes part in such a motion if this share of it is left.
constexpr double least_part = 1e-6;
/// The slope of a dependent unknown, in their natural sizes, below which it is rounding.
constexpr double slope_rounding = 1e-12;

const double* row_of(const double* matrix, int row, int length) {
  return matrix + static_cast<std::size_t>(row) * length;
}

}  // namespace

/// The inertia of a dependent unknown is added to that of the others, times the square of its slope, and may drown
/// theirs in rounding. So a column weighs as the inverse root of its inertia: up to a point, lest a massless one be
/// chosen for an entry that is only rounding.
void NullSpaceSolver::weigh(const Matrix& A, const Vector& inertias) {
  weights_ = inertias;
  double most = 0;
  for (int j = 0; j < n_; ++j) {
    if (std::any_of(rows_.begin(), rows_.end(), [&](int i) { return A(i, j) != 0; }))
      most = std::max(most, weights_[j]);
  }
  const bool known = most > 0 && all_finite(weights_);
  for (double& weight : weights_) weight = known ? 1 / std::sqrt(std::max(weight / most, least_inertia)) : 1;
}

void NullSpaceSolver::choose(const Matrix& A, const Vector& inertias) {
  row_space_.factor(A);
  const int r = row_space_.rank();
  rows_.resize(r);
  for (int i = 0; i < r; ++i) rows_[i] = row_space_.row(i);
  weigh(A, inertias);
  scratch_.resize(n_, r);
  for (int i = 0; i < r; ++i) {
    for (int j = 0; j < n_; ++j) scratch_(j, i) = weights_[j] * A(rows_[i], j);
  }
  column_space_.factor(scratch_);
  dependent_.resize(r);
  independent_.resize(n_ - r);
  for (int j = 0; j < n_; ++j) (j < r ? dependent_[j] : independent_[j - r]) = r > 0 ? column_space_.row(j) : j;
}

long NullSpaceSolver::operations(long rank) const {
  const long r = rank, n = n_, f = n - r;
  return 2 * (r * r * r / 3 + f * f * f / 3 + (f + 2) * r * r + (n + f + 2) * f * r + f * f + (r > 0 ? n + r : 0) * n);
}

void NullSpaceSolver::factor(const double* H, const double* A) {
  H_ = H;
  const int r = rank(), f = n_ - r;
  scratch_.resize(r, r);
  slopes_.resize(f, r);
  for (int i = 0; i < r; ++i) {
    const double* row = row_of(A, rows_[i], n_);
    for (int d = 0; d < r; ++d) scratch_(i, d) = row[dependent_[d]];
    for (int k = 0; k < f; ++k) slopes_(k, i) = -row[independent_[k]];
  }
  dependent_lu_.factor(scratch_);
  for (int k = 0; k < f; ++k) dependent_lu_.solve(slopes_.row(k).data());

  const auto along = [&](const double* vector, int k) {
    double sum = vector[independent_[k]];
    for (int d = 0; d < r; ++d) sum += slopes_(k, d) * vector[dependent_[d]];
    return sum;
  };
  reduced_.resize(f, f);
  force_.resize(n_);
  for (int k = 0; k < f; ++k) {
    for (int j = 0; j < n_; ++j) force_[j] = along(row_of(H, j, n_), k);
    for (int i = 0; i < f; ++i) reduced_(i, k) = along(force_.data(), i);
  }
  reduced_lu_.factor(reduced_);
}

void NullSpaceSolver::solve(double* z) {
  const int r = rank(), f = n_ - r;
  const auto unbalanced = [&](int j) {
    return z[j] - std::inner_product(x_.begin(), x_.end(), row_of(H_, j, n_), 0.0);
  };
  x_.assign(n_, 0);
  small_.resize(n_);
  for (int i = 0; i < r; ++i) small_[i] = z[n_ + rows_[i]];
  dependent_lu_.solve(small_.data());
  for (int d = 0; d < r; ++d) x_[dependent_[d]] = small_[d];

  for (int j = 0; j < n_; ++j) force_[j] = r > 0 ? unbalanced(j) : z[j];
  for (int k = 0; k < f; ++k) {
    small_[k] = force_[independent_[k]];
    for (int d = 0; d < r; ++d) small_[k] += slopes_(k, d) * force_[dependent_[d]];
  }
  reduced_lu_.solve(small_.data());
  for (int k = 0; k < f; ++k) {
    x_[independent_[k]] = small_[k];
    for (int d = 0; d < r; ++d) x_[dependent_[d]] += slopes_(k, d) * small_[k];
  }

  for (int d = 0; d < r; ++d) small_[d] = unbalanced(dependent_[d]);
  dependent_lu_.solve_transposed(small_.data());
  std::copy(x_.begin(), x_.end(), z);
  std::fill(z + n_, z + n_ + g_, 0);
  for (int i = 0; i < r; ++i) z[n_ + rows_[i]] = small_[i];
}

void NullSpaceSolver::minimize(const Matrix& A, double* multipliers) {
  const int r = rank();
  scratch_.resize(r, g_);
  small_.assign(r, 0);
  for (int d = 0; d < r; ++d) {
    for (int i = 0; i < g_; ++i) small_[d] += multipliers[i] * (scratch_(d, i) = A(i, dependent_[d]));
  }
  column_space_.factor(scratch_);
  column_space_.least_norm(small_, r, x_);
  for (int i = 0; i < g_; ++i) multipliers[i] = max_norm(A.row(i).data(), n_) == 0 ? 0 : x_[i];
}

std::vector<int> NullSpaceSolver::undetermined(const Vector& diagonal_sizes, const Vector& units) const {
  const int r = rank(), f = n_ - r;
  Matrix h = Matrix::Zero(n_, f), scaled = reduced_;
  Vector sizes(f);
  for (int k = 0; k < f; ++k) {
    h(independent_[k], k) = 1;
    for (int d = 0; d < r; ++d) {
      if (std::abs(slopes_(k, d)) * units[independent_[k]] > slope_rounding * units[dependent_[d]])
        h(dependent_[d], k) = slopes_(k, d);
    }
    for (int j = 0; j < n_; ++j) sizes[k] += h(j, k) * h(j, k) * diagonal_sizes[j];
    sizes[k] = sizes[k] > 0 ? std::sqrt(sizes[k]) : 1;
  }
  for (int i = 0; i < f; ++i) {
    for (int k = 0; k < f; ++k) scaled(i, k) /= sizes[i] * sizes[k];
  }
  RowSpace space;
  space.factor(scaled);
  const int resisted = space.rank(least_resistance);
  std::vector<int> loose;
  for (int j = 0; j < n_ && resisted < f; ++j) {
    for (int k = 0; k < f; ++k) h(j, k) /= sizes[k];
    const double whole = max_norm(h.row(j).data(), f);
    space.reject(h.row(j).data(), resisted);
    if (max_norm(h.row(j).data(), f) > least_part * whole) loose.push_back(j);
  }
  return loose;
}

}  // namespace appell::runtime
