#pragma once

#include "algebra/expr.h"

namespace appell::algebra {

/// What an expression is built for.
enum class Purpose { reading, computing };

/// ∫ f ds from a to b: in closed form for polynomials in s times sin, cos, sinh, cosh or exp of linear terms, and else
/// an integral node. A closed form divides by the rates of those terms, so for computing it is taken only where
/// they are known to be well away from 0.
Expr integrate(Expr s, Expr a, Expr b, Expr f, Purpose purpose);

/// A function of the symbol s whose derivative is f, with no constant term; nothing if f is not of that kind.
std::optional<Expr> closed_antiderivative(Expr s, Expr f);

}  // namespace appell::algebra
