// Statics by virtual work: Q − Aᵀλ = 0 with every rate 0, at t = 0. A frame that t drives keeps its motion, and so adds
// its inertial forces.
#pragma once

#include "algebra/evaluate.h"
#include "mechanics/worked_steps.h"

namespace appell::mechanics {

/// A resolved expression with no motion left in it, at t = 0.
Expr at_rest(const System& system, Expr e);
Exprs at_rest(const System& system, const Exprs& values);

/// What is left unbalanced, for each velocity.
Exprs static_balance(System& system);

struct StaticForms {
  std::vector<std::pair<std::string, Exprs>> values;
  Exprs conditions;  ///< on the coordinates; each is 0 at an equilibrium
};

/// The unknown parameters or inputs, the servos' inputs and the outputs, in the coordinates. The guessed coordinates
/// too, where their conditions are linear. Pivots are chosen at the first of the states that determines the unknowns.
StaticForms static_forms(System& system, const Exprs& unknowns, const std::vector<algebra::Values>& states,
                         WorkedSteps& worked);

/// Writes out the other parameters and inputs whose values read an unknown.
algebra::Rewriter followers(System& system, const Exprs& unknowns);

}  // namespace appell::mechanics
