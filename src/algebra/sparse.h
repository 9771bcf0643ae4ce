// Rows of expressions, most of which are 0.
#pragma once

#include <unordered_map>

#include "algebra/traverse.h"

namespace appell::algebra {

struct SparseRow {
  int size = 0;
  std::vector<int> columns;  ///< rising
  Exprs entries;             ///< none is 0

  SparseRow() = default;
  explicit SparseRow(const Exprs& dense);
  SparseRow(int size, const std::map<int, Expr>& by_column);

  [[nodiscard]] Expr operator[](int column) const;
  [[nodiscard]] Exprs dense() const;
  /// With a pass applied to each entry.
  [[nodiscard]] SparseRow through(const std::function<Expr(Expr)>& pass) const;
};

using SparseRows = std::vector<SparseRow>;

SparseRows sparse(const ExprMatrix& matrix);
ExprMatrix dense(const SparseRows& rows);
/// Row after row.
Exprs entries_of(const SparseRows& rows);
Expr dot(const SparseRow& row, const Exprs& vector);

/// Symbols that number the columns of rows. What is asked of an expression costs what that does, however many they are.
class Columns {
 public:
  Columns() = default;
  explicit Columns(const Exprs& symbols);

  [[nodiscard]] int size() const { return isize(numbers_); }
  /// Those that the expressions read, in the order of their columns.
  [[nodiscard]] Exprs read_by(const Exprs& values) const;
  /// Σ_i weights[i] ∂values[i]/∂symbol, for each symbol.
  [[nodiscard]] SparseRow weighted_gradient(const Exprs& values, const Exprs& weights) const;
  [[nodiscard]] SparseRow gradient(Expr value) const { return weighted_gradient({value}, {1}); }

 private:
  std::unordered_map<std::uint32_t, int> numbers_;  // by a symbol's node
  Tiers tiers_ = 0;
};

}  // namespace appell::algebra
