// Small oscillations about a steady point, as formulas:  mass δq″ + damping δq′ + stiffness δq = 0.
#pragma once

#include "algebra/assumptions.h"
#include "mechanics/closed_form.h"
#include "mechanics/system.h"

namespace appell::mechanics {

struct SmallOscillations {
  ExprMatrix mass, damping, stiffness;
  Exprs characteristic;  ///< det(mass s² + damping s + stiffness), from s⁰ up
  /// Rising at the state's numbers. There are none if a motion is damped, or a factor's degree in s² is above 2.
  Exprs frequencies_squared;
  ExprMatrix shapes;   ///< a row for each frequency; none where the damping matrix is not 0
  Exprs stable_if;     ///< all are positive where no mode grows
  int free_modes = 0;  ///< roots s = 0, which `stable_if` leaves aside
};

/// In the displacements of these independent velocities. `point` is the steady point as formulas, and `numbers` the
/// same with the parameters' values. What the assumptions prove positive is left out of `stable_if`; they gain its
/// conditions.
SmallOscillations small_oscillations(System& system, const Exprs& independent, const SymbolValues& point,
                                     const algebra::Values& numbers, algebra::Assumptions& assumptions);

}  // namespace appell::mechanics
