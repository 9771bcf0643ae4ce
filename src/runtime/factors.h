// L D Lᵀ of a symmetric matrix of expressions, without pivoting, so that it is straight-line code.
#pragma once

#include "algebra/traverse.h"

namespace appell::runtime {

class SymbolicFactors {
 public:
  /// Whether a row, which has this pivot after those kept so far, is kept too.
  using Keeps = std::function<bool(int row, algebra::Expr pivot)>;

  /// Reads the lower triangle, and takes the rows in order: by default, all of them.
  explicit SymbolicFactors(const algebra::ExprMatrix& matrix, const Keeps& keeps = {});

  std::vector<int> kept;
  algebra::Exprs pivots;

  /// L⁻¹ b, for the kept rows.
  [[nodiscard]] algebra::Exprs forward(const algebra::Exprs& b) const;
  /// D⁻¹ z.
  [[nodiscard]] algebra::Exprs divided(algebra::Exprs z) const;
  /// L⁻ᵀ D⁻¹ z, with 0 for the rows left out.
  [[nodiscard]] algebra::Exprs backward(const algebra::Exprs& z, int size) const;
  [[nodiscard]] algebra::Exprs solve(const algebra::Exprs& b) const { return backward(forward(b), algebra::isize(b)); }

 private:
  algebra::ExprMatrix lower_;
  algebra::Exprs inverses_;
};

/// The lower triangle of a bᵀ.
algebra::ExprMatrix row_products(const algebra::ExprMatrix& a, const algebra::ExprMatrix& b);
/// x − rowsᵀ weights.
algebra::Exprs less_rows(algebra::Exprs x, const algebra::ExprMatrix& rows, const algebra::Exprs& weights);

}  // namespace appell::runtime
