// The equations of motion, solved in closed form.
#pragma once

#include "algebra/evaluate.h"
#include "mechanics/system.h"

namespace appell::mechanics {

/// Puts into expressions the accelerations, their derivatives and the multipliers of least norm. Under a constraint of
/// order 3 or more, the accelerations that belong to the state stay.
class OnMotion {
 public:
  /// `state` must satisfy the constraints: it decides the pivots.
  OnMotion(System& system, const algebra::Values& state);

  Expr operator()(Expr e);

 private:
  void solve_highest(const Exprs& free, const algebra::Values& state);

  System& system_;
  std::map<Expr, Expr> solution_;
};

}  // namespace appell::mechanics
