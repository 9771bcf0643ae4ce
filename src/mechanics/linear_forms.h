// A linear model in closed form.
#pragma once

#include "algebra/evaluate.h"
#include "mechanics/system.h"

namespace appell::mechanics {

/// The point's time and state in terms of the parameters, as far as the model states them.
std::map<Expr, Expr> stated_point(System& system, const algebra::Values& point, bool at_rest);

/// [A B; C D] in the given variables of `Variational`, about a point that satisfies the constraints. What the model
/// states of the point is put in, in terms of the parameters; what a solver found stays a symbol.
/// `at_rest` says that the point is an equilibrium.
ExprMatrix linear_forms(System& system, const std::vector<int>& independent, const algebra::Values& point,
                        bool at_rest);

}  // namespace appell::mechanics
