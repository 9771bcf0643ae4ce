// What expanding shows of an expression, as expressions again: its factors, and its terms.
// Each gives up where expanding would take too long.
#pragma once

#include "algebra/traverse.h"

namespace appell::algebra {

struct Factorization {
  Rational constant;
  std::vector<std::pair<Expr, int>> powers;  ///< irreducible, each once; those of the denominator are negative

  [[nodiscard]] Expr product() const;
};

std::optional<Factorization> factors_of(Expr e);
/// With all cancelled that can be; or as it is.
Expr cancelled(Expr e);
/// What stands above the line once all is over one denominator.
std::optional<Expr> numerator_of(Expr e);

/// Powers of symbols and of functions.
using PowerProduct = std::map<Expr, int>;
/// As a polynomial in those symbols and functions that `is_variable` picks. Nothing if one stands in a denominator.
std::optional<std::map<PowerProduct, Expr>> terms_in(Expr e, const std::function<bool(Expr)>& is_variable);

}  // namespace appell::algebra
