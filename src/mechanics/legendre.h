// The Legendre transform: momenta p = ∂L/∂q′ in the place of rates.
#pragma once

#include "mechanics/closed_form.h"
#include "mechanics/system.h"

namespace appell::mechanics {

/// Throws unless the model is holonomic, in independent coordinates. `what` is as "Hamilton's method".
void require_independent_coordinates(const System& system, const std::string& what);

/// Each of these rates in their momenta, the other rates, the coordinates and time. Pivots are chosen at the state.
SymbolValues rates_in_momenta(System& system, const Exprs& rates, const algebra::Values& state);

/// Σ ∂f/∂q ∂g/∂p − ∂f/∂p ∂g/∂q. Any rates in f and g are first written in the momenta.
Expr poisson_bracket(System& system, Expr f, Expr g);

}  // namespace appell::mechanics
