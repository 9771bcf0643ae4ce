#include "analysis/stiffness.h"

#include <algorithm>

#include "mechanics/recursive.h"
#include "numerics/definiteness.h"
#include "numerics/spectrum.h"

namespace appell::analysis {
namespace {

using namespace algebra;

/// The share by which a stiffness may differ from its transpose, and still be that of a potential.
constexpr double symmetry_tolerance = 1e-8;

bool may_switch(const Exprs& values) {
  return std::ranges::any_of(nodes_of(values, {all_tiers & ~tiers(Tier::parameter, Tier::branch)}),
                             [](Expr e) { return is_switch(e.op()) || e.op() == Op::floor || e.op() == Op::table; });
}

}  // namespace

Stiffness::Stiffness(Statics& statics)
    : statics_(statics),
      model_(statics.model_),
      n_(isize(model_.velocities)),
      displacements_(statics.displacements()),
      motion_(statics.motion()) {}

SparseMatrix Stiffness::in_units(SparseMatrix by_displacements) const {
  by_displacements.scale_columns(displacements_);
  for (int i = 0; i < n_; ++i) by_displacements.scale_row(i, displacements_[i]);
  return by_displacements;
}

SparseMatrix Stiffness::stiffness(const SparseMatrix& slopes) const {
  return in_units(slopes.part(indices(0, n_), indices(0, isize(model_.positions))).times(motion_));
}

SparseMatrix Stiffness::rows(const SparseMatrix& slopes) const {
  const int g = isize(statics_.system_.rows);
  SparseMatrix A = slopes.part(indices(0, n_), indices(slopes.cols - g, g)).transposed();
  A.scale_columns(displacements_);
  for (int i = 0; i < g; ++i) {
    if (const double size = A.row_norm(i); size > 0) A.scale_row(i, 1 / size);
  }
  return A;
}

Stability Stiffness::verdict() {
  if (!model_.states.empty() || !model_.servos.empty()) return Stability::unknown;
  Workspace& workspace = statics_.workspace_;
  const SparseMatrix J = statics_.jacobian_().plain();
  RowSpace space;
  space.factor(rows(J).dense());
  const Matrix free = space.basis(space.rank(), n_ - space.rank()), whole = stiffness(J).dense();

  // The errors are the changes that a rounding error in each variable brings.
  Matrix errors = disturbance * whole.cwiseAbs();
  const Vector before = workspace.values;
  for (int seed = 0; seed < disturbed_samples; ++seed) {
    for (int j = 0; j < isize(statics_.variables_); ++j) {
      const Expr variable = statics_.variables_[j];
      double& value = workspace[variable];
      value += disturbance_of(value, j < statics_.first_load_ ? statics_.scales_.value().extent(variable) : 0, seed, j);
    }
    errors = errors.cwiseMax((stiffness(statics_.jacobian_(gain_of(seed)).plain()).dense() - whole).cwiseAbs());
    workspace.values = before;
  }
  errors = free.cwiseAbs() * errors * free.cwiseAbs().transpose();
  if (!statics_.system_.rows.empty()) {
    const Matrix tilted =
        Matrix::Constant(free.rows(), n_, disturbance) * whole.cwiseAbs() * free.cwiseAbs().transpose();
    errors += tilted + tilted.transpose();
  }
  const Matrix K = free * whole * free.transpose();
  if (!K.allFinite() || !errors.allFinite()) return Stability::unknown;
  const Matrix allowed = rounding_margin * (errors + errors.transpose()) + symmetry_tolerance * K.cwiseAbs();
  if (((K - K.transpose()).cwiseAbs().array() > allowed.array()).any()) return Stability::unknown;  // no potential
  double least = INFINITY;
  for (const Complex each : spectrum(K, errors).values) least = std::min(least, each.real());
  return least > 0 ? Stability::stable : least < 0 ? Stability::unstable : Stability::neutral;
}

Stability Stiffness::energy_verdict() {
  mechanics::System& system = statics_.system_;
  Workspace& workspace = statics_.workspace_;
  if (!model_.states.empty() || !model_.servos.empty() || system.order() > 0) return Stability::unknown;
  const Exprs balance = each([&](Expr e) { return workspace.with_inputs(e); }, mechanics::Recursion(system).balance());
  Exprs all = balance;
  for (const mechanics::Row& row : system.rows) all.push_back(row.f);
  if (!symbols_of(all, tiers(Tier::time)).empty() || may_switch(all)) return Stability::unknown;

  const SparseMatrix J = statics_.jacobian_().plain(), K = stiffness(J);
  if (!all_finite(K.values) || !is_symmetric(K, symmetry_tolerance)) return Stability::unknown;
  const Definiteness energy = definiteness(K, rows(J));
  if (energy == Definiteness::undecided) return Stability::unknown;
  const SparseMatrix D = in_units(SparseJacobian(workspace, balance, system.velocities)().plain());
  if (!all_finite(D.values)) return Stability::unknown;
  if (energy == Definiteness::indefinite)
    return is_symmetric(D, symmetry_tolerance) ? Stability::unstable : Stability::unknown;
  return is_semidefinite(D.plus(1, D.transposed())) ? Stability::stable : Stability::unknown;
}

}  // namespace appell::analysis
