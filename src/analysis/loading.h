// Brings a model with rods to rest by raising its loads in steps, so that it ends on the branch that loading would.
//
// A share s of all loads bends a rod as the whole of them bends one that is 1/s times as stiff. So the rods start
// rigid, in the shape in which they were assembled, and are softened step by step. A step is taken if Newton's method
// contracts from its first pass (Deuflhard 2004), and the Jacobian has not passed through a singular one. Where the
// branch ends, the rods snap to another.
#pragma once

#include "analysis/equilibrium.h"

namespace appell::analysis {

class Loading {
 public:
  /// `statics` is assembled, and has chosen its equations.
  explicit Loading(Statics& statics) : statics_(statics), workspace_(statics.workspace_) {}

  /// Returns whether it has left the statics at an equilibrium.
  bool run(const text::Notify& notify);

 private:
  void bow_with_loads();
  bool balance_rigid();
  /// At which the rods are as good as rigid.
  double first_share();
  void stiffen(double stiffening);
  /// From a solution under the present stiffening. On failure it changes nothing.
  bool step(double stiffening, bool may_bifurcate);
  /// Lets the rods creep to a stable shape under this stiffening, as if in honey. `rigid` is one that they cannot bend
  /// under.
  bool snap(double stiffening, double rigid);
  /// Leaves `jacobian_` and `steps_` at its end. Unless it `must_contract`, it is patient.
  bool converge(bool must_contract);
  /// Of the positions alone.
  [[nodiscard]] double length(const Vector& change) const;

  Statics& statics_;
  Workspace& workspace_;
  std::vector<int> rows_;       // of the rods' coordinates, among all equations
  Vector sizes_, stiffnesses_;  // of all equations under the whole load, and of those rows in their units
  CutJacobian jacobian_;
  NewtonSteps steps_;
};

}  // namespace appell::analysis
