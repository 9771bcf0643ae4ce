// Identities that expanding would not see, or would see only after too much work.
#pragma once

#include "algebra/traverse.h"

namespace appell::algebra {

/// Writes the sine and the cosine of a small multiple of an inverse function, as sin(2 asin u), without either; and
/// the length of a unit vector as 1.
Rewriter with_plain_angles();

/// Writes sin(a + 30°) by the addition formula, so that it can cancel against the exact sine of 30°.
Rewriter without_set_squares();

/// Eliminating rates leaves quotients that read positions on which they do not depend, as a ball's Euler parameters.
/// This puts simple numbers in for those.
Exprs without_idle_positions(Exprs expressions);

/// Where two parts are equal or opposite for all values, as the same velocity derived in two ways, one stands for both.
Exprs with_equal_parts_merged(const Exprs& expressions);

/// Whether a sine, a cosine or a tangent stands in a denominator, and not under a root there.
bool divides_by_waves(const Exprs& expressions);

}  // namespace appell::algebra
