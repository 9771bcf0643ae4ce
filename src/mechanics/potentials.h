// The potential of a load that is written as a force.
#pragma once

#include "algebra/evaluate.h"
#include "mechanics/system.h"

namespace appell::mechanics {

/// U with F = −∂U/∂π, if the generalized force F reads positions alone and has no curl. It is a closed form where one
/// is found, and else the work along a straight line. F must have a value at `state`.
std::optional<Expr> potential_of(System& system, const Exprs& F, const algebra::Values& state,
                                 const std::function<bool(Expr)>& is_zero);

}  // namespace appell::mechanics
