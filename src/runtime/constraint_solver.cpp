#include "runtime/constraint_solver.h"

#include <algorithm>
#include <cmath>

namespace appell::runtime {

using namespace algebra;

ConstraintSolver::ConstraintSolver(const mechanics::Residual& residual, Workspace& workspace,
                                   const std::function<Expr(Expr)>& prepare)
    : workspace_(&workspace),
      n_(isize(residual.x) - residual.servos),
      g_(isize(residual.mu)),
      first_row_(isize(residual.x) + g_),
      A_(numbers_of(residual.A, n_)),
      null_space_(n_, g_),
      on_(g_, true),
      inertias_(n_),
      divisors_(g_) {
  if (residual.solved) return;
  Exprs results = residual.balance, unknowns = residual.x;
  const Exprs border = flattened(residual.border);
  border_size_ = border.size();
  append(unknowns, residual.mu);
  append(results, residual.constraints);
  append(results, entries_of(residual.A));
  append(results, border);
  const bool is_sparse =
      !residual.H.empty() && workspace.compilation().sparse.value_or(mechanics::suits_sparse(residual.H, residual.A));
  if (!is_sparse && residual.mass && !residual.nonlinear) {
    range_space_.emplace(residual, workspace);
    const long rows = std::min(g_, n_);
    if (!residual.H.empty() && range_space_->operations(rows) > null_space_.operations(rows)) range_space_.reset();
  }
  if (!range_space_) H_ = numbers_of(residual.H, n_);
  if (is_sparse) {
    sparse_.emplace(H_, A_);
  } else {
    dense_A_ = dense_scaled_ = A_.dense();
    dense_H_ = H_.dense();
  }
  append(results, range_space_ ? range_space_->mass.factors() : entries_of(residual.H));
  routine_ = workspace.compile_lazily(each(prepare, residual.nonlinear ? results : each(zeroing(unknowns), results)));
}

void ConstraintSolver::evaluate() {
  std::copy_n(routine_(workspace_->values.data()) + first_row_, A_.values.size(), A_.values.begin());
  const double* of_mass = border() + border_size_;
  if (range_space_) return range_space_->mass.take(of_mass);
  std::copy_n(of_mass, H_.values.size(), H_.values.begin());
}

void ConstraintSolver::choose(const Scaling& scaling) {
  scaled_ = A_;
  for (int i = 0; i < g_; ++i) {
    divisors_[i] = scaling.scale(i, scaled_);
    if (!on_[i])
      std::fill(scaled_.values.begin() + scaled_.starts[i], scaled_.values.begin() + scaled_.starts[i + 1], 0);
  }
  units_ = scaling.units;
  if (sparse_) return sparse_->choose(scaled_);
  for (int j = 0; j < n_; ++j) inertias_[j] = inertia(j) * units_[j] * units_[j];
  scaled_.write_to(dense_scaled_);
  null_space_.choose(dense_scaled_, inertias_);
}

bool ConstraintSolver::uses(int row) const {
  return sparse_ ? sparse_->uses(row) : std::ranges::count(null_space_.rows(), row) > 0;
}

void ConstraintSolver::factor() {
  if (sparse_) return sparse_->factor(H_, A_);
  in_range_space_ = range_space_ && range_space_->factor(A_, null_space_.rows());
  if (in_range_space_) return;
  if (range_space_) {
    dense_H_.setIdentity(n_, n_);
    for (int j = 0; j < n_; ++j) range_space_->mass.multiply(dense_H_.row(j).data());
  } else {
    H_.write_to(dense_H_);
  }
  A_.write_to(dense_A_);
  null_space_.factor(dense_H_.data(), dense_A_.data());
}

void ConstraintSolver::minimize(double* multipliers) {
  int filled = 0;
  for (int i = 0; i < g_; ++i) filled += A_.is_empty(i) ? 0 : 1;
  if (rank() == g_ || (sparse_ && rank() == filled)) return;
  SparseMatrix rows_on = A_;
  for (int i = 0; i < g_; ++i) {
    if (!on_[i]) std::fill(rows_on.values.begin() + A_.starts[i], rows_on.values.begin() + A_.starts[i + 1], 0);
    if (sparse_) rows_on.scale_row(i, 1 / divisors_[i]);
  }
  if (!sparse_) return null_space_.minimize(rows_on.dense(), multipliers);
  rows_on.scale_columns(units_);
  sparse_->minimize(rows_on, divisors_, multipliers);
}

long ConstraintSolver::operations() const {
  return routine_.tape().operations() + (sparse_           ? sparse_->operations()
                                         : in_range_space_ ? range_space_->operations(rank())
                                                           : null_space_.operations(rank()));
}

}  // namespace appell::runtime
