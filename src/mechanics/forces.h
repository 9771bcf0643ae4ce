// Forces and inputs as formulas take them.
#pragma once

#include "mechanics/system.h"

namespace appell::mechanics {

/// Load by load, the generalized forces that L does not account for: d/dt ∂L/∂v − ∂L/∂π is their sum. They are not
/// found as a difference from all forces, in whose rounding a small one would be lost.
///
/// A varying mass adds m′ v·∂v/∂q′ − (v²/2 + g·r) ∂m/∂q, which is what Lagrange's expression has beyond m a and the
/// weight.
ExprMatrix other_forces(System& system);
Exprs summed(const ExprMatrix& forces, const System& system);
/// Σ m′ v·∂v/∂q′, over the masses that vary.
Exprs momentum_flux(System& system);
/// The generalized impulse of a blow.
Exprs impulse_of(System& system, const model::Blow& blow);
Expr time_of(System& system, const model::Blow& blow);

/// Puts in the values of the inputs that no servo sets. With `keeps_numbers`, one that is a plain number stays a
/// symbol, as a parameter does.
algebra::Rewriter input_values(System& system, bool keeps_numbers);

}  // namespace appell::mechanics
