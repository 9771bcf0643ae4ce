// The sign of a function near a point where it is 0. Each answer of yes is proved; a no may only be a failure to prove.
//
// The function reads its variables and no other symbol, and the point is where they are all 0.
#pragma once

#include "algebra/traverse.h"

namespace appell::algebra {

/// No Taylor polynomial of a higher degree is looked at.
constexpr int most_leading_degree = 8;

/// Whether it is above 0 at all other points nearby.
bool is_positive_definite(Expr f, const Exprs& variables);
/// Whether it is below 0 at no point nearby. A form that is only semidefinite proves nothing of that, since the terms
/// after it decide; so this rests on exact identities.
bool is_positive_semidefinite(Expr f, const Exprs& variables);
/// Whether it is above 0 at some points, however near.
bool takes_positive_values(Expr f, const Exprs& variables);

}  // namespace appell::algebra
