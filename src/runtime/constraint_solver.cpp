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
      null_space_(n_, g_),
      on_(g_, true),
      scaled_(g_, n_),
      inertias_(n_) {
  if (residual.solved) return;
  Exprs results = residual.balance, unknowns = residual.x;
  const Exprs border = flattened(residual.border);
  border_size_ = border.size();
  append(unknowns, residual.mu);
  append(results, residual.constraints);
  append(results, flattened(residual.A));
  append(results, border);
  if (residual.mass && !residual.nonlinear) {
    range_space_.emplace(residual, workspace);
    const long rows = std::min(g_, n_);
    if (range_space_->operations(rows) > null_space_.operations(rows)) range_space_.reset();
  }
  append(results, range_space_ ? range_space_->mass.factors() : flattened(residual.H));
  routine_ = workspace.compile(each(prepare, residual.nonlinear ? results : each(zeroing(unknowns), results)));
}

void ConstraintSolver::evaluate() {
  routine_(workspace_->values.data());
  if (range_space_) range_space_->mass.take(after_border());
}

double ConstraintSolver::inertia(int j) const {
  return std::abs(range_space_ ? range_space_->mass.inertia(j)
                               : after_border()[static_cast<std::size_t>(j) * (n_ + 1)]);
}

void ConstraintSolver::choose(const Scaling& scaling) {
  for (int i = 0; i < g_; ++i) {
    scaling.scale(i, row(i), scaled_.row(i).data());
    if (!on_[i]) scaled_.row(i).setZero();
  }
  units_ = scaling.units;
  for (int j = 0; j < n_; ++j) inertias_[j] = inertia(j) * units_[j] * units_[j];
  null_space_.choose(scaled_, inertias_);
}

bool ConstraintSolver::uses(int row) const { return std::ranges::count(null_space_.rows(), row) > 0; }

void ConstraintSolver::factor() {
  if (!range_space_) return null_space_.factor(after_border(), row(0));
  in_range_space_ = range_space_->factor(row(0), null_space_.rows());
  if (in_range_space_) return;
  formed_mass_.setIdentity(n_, n_);
  for (int j = 0; j < n_; ++j) range_space_->mass.multiply(formed_mass_.row(j).data());
  null_space_.factor(formed_mass_.data(), row(0));
}

void ConstraintSolver::minimize(double* multipliers) {
  if (rank() == g_) return;
  rows_on_ = Eigen::Map<const Matrix>(row(0), g_, n_);
  for (int i = 0; i < g_; ++i) {
    if (!on_[i]) rows_on_.row(i).setZero();
  }
  null_space_.minimize(rows_on_, multipliers);
}

long ConstraintSolver::operations() const {
  return routine_.tape().operations() +
         (in_range_space_ ? range_space_->operations(rank()) : null_space_.operations(rank()));
}

}  // namespace appell::runtime
