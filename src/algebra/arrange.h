// Groups and orders the terms of a sum.
#pragma once

#include "algebra/formula.h"
#include "algebra/polynomial.h"

namespace appell::algebra {

/// Something that terms multiply: a name, a function, or a sum in a denominator.
struct Piece {
  Formula formula;
  Tier tier = Tier::parameter;  ///< the highest that it reads
  bool function = false;
  std::uint32_t order = 0;  ///< among pieces otherwise alike
  Formula square;           ///< of a root: its higher powers are written as powers of this
  bool is_bracket = false;  ///< a sum that stands as a factor
  Formula opposite = {};    ///< of a difference: its negative, which can take in a minus sign
};

/// In these, a term's powers are of pieces, and may be negative.
/// Term after term.
Formula arrange_plain(const Terms& terms, const std::vector<Piece>& pieces);
/// As a textbook has it: a term for each acceleration, then one for each product of rates and functions.
Formula arrange_flat(const Terms& terms, const std::vector<Piece>& pieces);
/// The same, with what all terms share taken out.
Formula arrange_by_rates(const Terms& terms, const std::vector<Piece>& pieces);
/// A term for each acceleration, and one for each product of functions.
Formula arrange_by_functions(const Terms& terms, const std::vector<Piece>& pieces);
/// The same, with what all terms share taken out.
Formula arrange_collected(const Terms& terms, const std::vector<Piece>& pieces);
/// As short as a greedy search makes it, with common factors taken out at every level.
Formula arrange_nested(const Terms& terms, const std::vector<Piece>& pieces);

}  // namespace appell::algebra
