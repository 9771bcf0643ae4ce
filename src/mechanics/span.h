// The span of some rows of expressions, in numbers at one state.
//
// The elimination runs on three copies, two of them disturbed, and an entry is 0 if it is no larger than their
// differences. So the verdict needs no units, and an ill-conditioned mass matrix still has its full rank.
#pragma once

#include "algebra/evaluate.h"

namespace appell::mechanics {

class LinearSpan {
 public:
  /// With a `generic` seed, the rows are taken on all their branches at once, but for those that parameters choose.
  explicit LinearSpan(const algebra::Values& state, int generic = 0)
      : values_{{{state, {0, generic, true}}, {state, {1, generic, true}}, {state, {2, generic, true}}}} {}

  /// Returns whether the row was outside the span.
  bool add(const algebra::Exprs& row);
  bool contains(const algebra::Exprs& row) { return remainder(row).pivot < 0; }

 private:
  using Copies = std::array<double, 3>;
  struct Reduced {
    std::vector<Copies> entries;
    int pivot = -1;
  };

  Reduced remainder(const algebra::Exprs& row);

  std::array<algebra::Evaluator, 3> values_;
  std::vector<Reduced> rows_;
};

}  // namespace appell::mechanics
