// The initial state as formulas in the parameters.
#pragma once

#include "mechanics/closed_form.h"
#include "mechanics/system.h"

namespace appell::mechanics {

/// Time and the state, before any blow. Held values are as the model writes them. Guesses come from the constraints, or
/// stay where those leave them. `assembled` is the same state in numbers; where a formula does not give its number,
/// there is no closed form, and this throws.
SymbolValues initial_state(System& system, const algebra::Values& assembled);

/// The same state after the blows whose time is 0.
SymbolValues after_first_blows(System& system, SymbolValues state, const algebra::Values& assembled);

/// Those of the coordinates that the holonomic constraints give as linear in the others' functions, as in x = l sin φ.
/// They are chosen among those whose rates `is_dependent` picks.
SymbolValues dependent_coordinates(System& system, const std::function<bool(Expr rate)>& is_dependent,
                                   const algebra::Values& state);

}  // namespace appell::mechanics
