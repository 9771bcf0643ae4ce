#include "runtime/range_space_solver.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace appell::runtime {
namespace {

/// The least share of its diagonal entry that a pivot of S may keep. A pass then gets ten digits, and two get all.
constexpr double least_schur_pivot = 1e-6;
constexpr int schur_passes = 2;

}  // namespace

RangeSpaceSolver::RangeSpaceSolver(const mechanics::Residual& residual, const Workspace& workspace)
    : mass(residual, workspace), n_(isize(residual.inertias)), entries_(isize(entries_of(residual.A))) {}

bool RangeSpaceSolver::factor(const SparseMatrix& A, const std::vector<int>& rows) {
  if (!mass.is_regular()) return false;
  A_ = &A;
  rows_ = &rows;
  const int r = isize(rows);
  responses_.setZero(r, n_);
  lower_.resize(r, r);
  for (int i = 0; i < r; ++i) {
    double *response = responses_.row(i).data(), *L = lower_.row(i).data();
    A.add_row(rows[i], 1, response);
    mass.solve(response);
    for (int k = 0; k < i; ++k)
      L[k] = (row_times(k, response) - std::inner_product(L, L + k, lower_.row(k).data(), 0.0)) / lower_(k, k);
    const double diagonal = row_times(i, response), pivot = diagonal - std::inner_product(L, L + i, L, 0.0);
    if (!(pivot > least_schur_pivot * diagonal)) return false;
    L[i] = std::sqrt(pivot);
  }
  return true;
}

void RangeSpaceSolver::solve(double* z) {
  const int r = isize(*rows_);
  double* multipliers = z + n_;
  sides_.resize(r);
  change_.resize(r);
  for (int i = 0; i < r; ++i) sides_[i] = multipliers[(*rows_)[i]];
  std::fill_n(multipliers, A_->rows(), 0);
  mass.solve(z);
  for (int pass = 0; pass < schur_passes; ++pass) {
    for (int i = 0; i < r; ++i) {
      const double known = std::inner_product(change_.begin(), change_.begin() + i, lower_.row(i).data(), 0.0);
      change_[i] = (row_times(i, z) - sides_[i] - known) / lower_(i, i);
    }
    for (int i = r - 1; i >= 0; --i) {
      const double change = change_[i] / lower_(i, i);
      for (int k = 0; k < i; ++k) change_[k] -= lower_(i, k) * change;
      multipliers[(*rows_)[i]] += change;
      Eigen::Map<Eigen::RowVectorXd>(z, n_) -= change * responses_.row(i);
    }
  }
}

long RangeSpaceSolver::operations(long rank) const {
  return (rank + 1) * (mass.solve_operations() + entries_) + rank * rank * rank / 3 +
         2L * schur_passes * (entries_ + rank * (rank + n_));
}

}  // namespace appell::runtime
