// Taylor's polynomials, by arithmetic on truncated series (Griewank and Walther 2008, chapter 13).
//
// It works on the graph and expands nothing, so it serves expressions of any size. Each series knows how many of its
// coefficients are sure: |x| has only its first at 0, and so x|x| has two.
#pragma once

#include "algebra/evaluate.h"

namespace appell::algebra {

constexpr int most_taylor_order = 12;

/// Along the line on which each symbol is its point plus ε times its direction.
class Taylor {
 public:
  Taylor(Exprs symbols, Exprs point, Exprs direction);
  /// About 0, so that the coefficient of εᵏ is the part of degree k in the symbols.
  explicit Taylor(const Exprs& symbols) : Taylor(symbols, Exprs(symbols.size()), symbols) {}

  /// Of ε⁰ to εⁿ. Nothing where the expression has a pole, a kink or a jump that hides one of them.
  std::optional<Exprs> coefficients(Expr e, int order);
  /// Their sum. Throws where there is none.
  Expr polynomial(Expr e, int order);

 private:
  using Series = Exprs;  // the coefficients that are sure
  struct HasPole {};

  Series of(Expr root);
  Series compute(Expr e, const Node& node);
  [[nodiscard]] Series constant(Expr value) const;
  /// How many of the first coefficients are 0.
  int leading_zeros(const Series& a);
  [[nodiscard]] Series product(const Series& a, const Series& b) const;
  Series quotient(Series a, Series b);
  Series power(const Series& a, Expr exponent);
  Series function(const Node& node, const Series& a);
  Series choice(const Node& node, const std::array<Series, 4>& args);
  Series by_derivatives(Expr e, int size);

  Exprs symbols_, point_, direction_;
  Reach reach_;
  int size_ = 0;  // to which series are cut
  Memo<Series> known_;
  ZeroTest is_zero_;
};

}  // namespace appell::algebra
