// Text that is sound as it stands, but more likely means something else. Each is an error that offers both readings.
#pragma once

#include "language/syntax.h"

namespace appell::language {

/// A comma between digits where a point would make sense too, as in [0, -9,81].
void refuse_decimal_commas(const std::vector<Token>& tokens, const text::Sources& sources);

/// A unit binds to the last term alone. This refuses a chain or a power, just parsed and ending in a unit, in which
/// that seems to be meant for more: 3/4 in, t^2 deg and 90 - 30 deg.
void refuse_loose_unit(const Syntax& whole, const text::Sources& sources);

}  // namespace appell::language
