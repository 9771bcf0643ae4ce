// Products that are smooth, though their formulas or those of their derivatives are 0/0 somewhere.
#pragma once

#include "algebra/expr.h"

namespace appell::algebra {

/// The same value, in a form whose derivatives keep their digits at such a point and near it. It looks at the factors
/// of this one product, quotient or power, whose constants are numbers by now, and knows
/// - a divisor that is also above the line, as in |v|² v/|v|;
/// - acos(c)² and (π − acos(c))², as in the energy of a bent hinge;
/// - f(k u)/u for f = sin, tan, atan, sinh, tanh or exp − 1, and (1 − cos(k u))/u² and its hyperbolic twin.
Expr with_limit(Expr e);

}  // namespace appell::algebra
