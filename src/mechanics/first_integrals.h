// First integrals besides the energy: momenta, Noether's integrals, and speeds that stay constant.
//
// A symmetry δq = A q + b that changes L by at most a total derivative has the integral p·(A q + b) − G. So each of
// these is a combination, with constant coefficients, of a known list: the momenta, their products with the
// coordinates, and for G the time and the coordinates up to their squares. The system's linear and angular momentum and
// its speeds join that list. Samples show which combinations keep their value on the motion, and each is then proved as
// an identity.
#pragma once

#include "mechanics/structure.h"

namespace appell::mechanics {

struct FirstIntegral {
  std::string name;
  Expr value;
};

/// Those that are no combination of the `known` ones. There may be others that it does not find.
std::vector<FirstIntegral> further_integrals(System& system, const States& states, const Exprs& known);

/// A first integral, and its constant.
struct Conserved {
  Expr value, constant;
};

/// Removes rates from expressions. Each momentum removes its own rate, and the energy removes one more where that can
/// be done: a rate's square is then known, but not its sign. Where the energy leaves a choice, there is a result for
/// each. The expressions are in independent rates.
ExprMatrix without_rates(const Exprs& expressions, const std::vector<std::pair<Expr, Conserved>>& momenta,
                         const std::optional<Conserved>& energy, const algebra::Values& state);

}  // namespace appell::mechanics
