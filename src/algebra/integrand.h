// What quadrature can learn from an integrand's formula.
#pragma once

#include "algebra/traverse.h"

namespace appell::algebra {

/// The greatest parts of an integral's integrand that read a symbol and stay fixed along its range.
Exprs fixed_parts(const Node& integral);

/// An integrand with a new symbol for each fixed part, so that those are computed once and not at each point.
struct Separated {
  explicit Separated(const Node& integral);
  Exprs symbols;  ///< in the order of `fixed_parts`
  Expr f;
};

/// The symbol for half the width of a panel of the variable s.
inline Expr half_width(Expr s) { return prime(s); }

constexpr int max_resolution_tests = 16;

/// Expressions in a panel's middle s and its half width, of which one is above 0 if a feature of f may hide between the
/// panel's nodes. They bound how far the argument of each steep function, root, divisor and switch moves on the panel,
/// in the manner of Moore (1966), and so depend on no unit. A NaN counts as not above 0.
Exprs resolution_tests(Expr s, Expr f);

}  // namespace appell::algebra
