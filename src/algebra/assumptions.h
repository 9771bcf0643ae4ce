// What is known of signs, and the simplifying that it allows.
#pragma once

#include "algebra/evaluate.h"
#include "algebra/normal_form.h"

namespace appell::algebra {

/// It claims only what it can prove: from the signs of factors, of terms, and of sums of the facts.
class Assumptions {
 public:
  Assumptions() = default;
  Assumptions(const Assumptions&) = delete;
  Assumptions& operator=(const Assumptions&) = delete;
  ~Assumptions() = default;

  /// The gap is above 0; or if not `strict`, at least 0.
  void add(Expr gap, bool strict);

  bool is_positive(Expr e) { return signs_of(e, 0) == positive; }
  bool is_at_least_zero(Expr e) { return (signs_of(e, 0) & negative) == 0; }
  bool is_nonzero(Expr e) { return (signs_of(e, 0) & zero) == 0; }

  /// Decides each `abs`, `sign`, `min`, `max` and `if` that it can, takes squares out of roots, and undoes inverse
  /// functions.
  Expr operator()(Expr e) { return facts_.empty() ? e : simplify_(e); }

 private:
  /// A set of the signs that a value may have.
  using Signs = unsigned;
  static constexpr Signs negative = 1, zero = 2, positive = 4, any = 7;

  struct Fact {
    Expr gap;
    Signs signs = any;
    std::map<PowerProduct, Expr> terms;
  };

  static Signs product(Signs a, Signs b);
  static Signs sum(Signs a, Signs b);
  static Signs power(Signs base, long exponent);
  /// `depth` counts the facts that have been used on the way.
  Signs signs_of(Expr e, int depth);
  Signs by_form(Expr e, int depth);
  Signs by_facts(Expr e, int depth);
  Signs of_function(Expr e, int depth);
  bool is_between(Expr low, Expr e, Expr high) { return is_at_least_zero(e - low) && is_at_least_zero(high - e); }
  Expr root(Expr e);
  Expr inverse(Expr e);
  Expr simplified(Expr e);

  std::vector<Fact> facts_;
  std::map<std::pair<Expr, int>, Signs> known_, by_facts_;
  Rewriter simplify_{[this](Expr e) { return simplified(e); }};
  ZeroTest is_zero_;
};

}  // namespace appell::algebra
