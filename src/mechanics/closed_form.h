// Solves equations in closed form, on the branch that passes through a state given in numbers.
#pragma once

#include "mechanics/elimination.h"

namespace appell::mechanics {

using SymbolValues = std::map<algebra::Expr, algebra::Expr>;

/// Equations that are independent at a state, and for each an unknown that it decides.
struct Decided {
  algebra::Exprs equations, unknowns;
};

/// `merit` says how much an unknown is wanted as a decided one; it is 0 or more.
Decided decided_by(const algebra::Exprs& equations, const algebra::Exprs& unknowns, const algebra::Values& state,
                   const std::function<int(algebra::Expr)>& merit);

/// Takes the unknowns one after another: those in which some equations are linear, and then, unless `only_linear`, one
/// that stands alone in a quadratic, under a root, or in a sine and a cosine. Those that it cannot find, it leaves out;
/// the values of the others may read them.
SymbolValues solve_in_closed_form(algebra::Exprs equations, algebra::Exprs unknowns, const algebra::Values& state,
                                  bool only_linear = false);

/// Those of the unknowns that have no value, or whose value reads another.
algebra::Exprs left_open(const SymbolValues& solution, const algebra::Exprs& unknowns);

}  // namespace appell::mechanics
