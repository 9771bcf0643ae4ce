// Angles on which the equations of motion do not depend, taken out of them.
//
// The pole of polar coordinates is where a turn about an axis moves nothing. Near it the azimuth has next to no
// inertia, so rounding in a term that should be 0, such as sin φ cos φ − cos φ sin φ, would spin it. Where the inertia
// is the same at every azimuth, the equations are written at the azimuth 0, and such terms fold away. Azimuths that are
// cyclic only together are counted from the first of them.
#pragma once

#include "algebra/evaluate.h"
#include "mechanics/system.h"

namespace appell::mechanics {

class CyclicForm {
 public:
  explicit CyclicForm(System& system);

  /// Puts in the angles' values, for the inertia forces and the mass matrix. It is empty if there is none to put in.
  std::map<Expr, Expr> angles;
  /// The acceleration that is left for the recursions to give the world. The rest of the weight is among `applied`.
  Vec3 gravity;
  /// The generalized forces, without the angles wherever they do not depend on them.
  Exprs applied;

  /// Any expression: 0 if it always is, and without the angles if it does not depend on them.
  Expr cleaned(Expr e);

 private:
  void find_angles(System& system);
  bool vanishes(Expr e) { return near_start_->vanishes(e) && is_zero_(e); }

  algebra::ZeroTest is_zero_;
  std::map<Expr, Expr> cyclic_;               // also those that the inertia does not even read
  std::optional<algebra::Probe> near_start_;  // none if no angles are looked for
};

}  // namespace appell::mechanics
