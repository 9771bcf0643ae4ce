// Puts values into formulas that may have no value there.
#pragma once

#include "algebra/evaluate.h"

namespace appell::algebra {

/// A plain `Rewriter` takes 0 times anything for 0, and so would give x·(1/x) the value 0 at x = 0. This looks at every
/// divisor, and where one vanishes it cancels, or takes the limit.
class Substitution {
 public:
  explicit Substitution(const std::map<Expr, Expr>& values) : values_(values), put_(values) {}

  /// Throws where there is no value and no limit.
  Expr operator()(Expr e);

 private:
  enum class Kind { regular, slope_of_norm, singular };

  Kind kind_at(Expr e);
  std::optional<Expr> limit(Expr e);

  std::map<Expr, Expr> values_;
  Rewriter put_;
  Memo<Kind> kinds_;
  ZeroTest is_zero_;
};

}  // namespace appell::algebra
