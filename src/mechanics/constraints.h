// Constraints of any order, row by row. A row f = 0 of order m allows the displacements with A δπ = 0, where
// A = ∂f/∂q⁽ᵐ⁾: d'Alembert's rule at order 0, Chetaev's at order 1, Gauss's at order 2, and so on.
#pragma once

#include "algebra/sparse.h"
#include "mechanics/kinematics.h"

namespace appell::mechanics {

using algebra::SparseRow;
using algebra::SparseRows;

struct Row {
  int constraint = 0;
  Expr f, multiplier;
  int order = 0;
  SparseRow A;
  bool linear = true;  ///< in its highest derivatives, if it is of order 1 or more
  /// The coefficients of higher derivatives that are 0 only at the parameters' values. The order holds while they are.
  Exprs dropped;

  /// The order at which the row is linear in what the dynamics solves for, unless it is nonlinear of order 2.
  [[nodiscard]] int level() const { return std::max(order, 2); }
};

std::vector<Row> constraint_rows(const model::Model& model, Kinematics& kinematics);

/// q⁽ˡᵉᵛᵉˡ⁾ for each velocity: the velocities at level 1, the accelerations at level 2.
Exprs derivatives_at(const model::Model& model, int level);
/// The row, differentiated in time until it is of this order.
Expr row_at(const Row& row, int level, Kinematics& kinematics);
/// γ in A q⁽ᵐ⁾ = γ, at the row's own level.
Expr row_gamma(const Row& row, const model::Model& model, Kinematics& kinematics);
bool is_affine(Expr f, const Exprs& symbols);

}  // namespace appell::mechanics
