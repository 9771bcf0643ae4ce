#include "algebra/sparse.h"

#include "algebra/derivative.h"

namespace appell::algebra {

SparseRow::SparseRow(const Exprs& dense) : size(isize(dense)) {
  for (int j = 0; j < size; ++j) {
    if (dense[j].is_zero()) continue;
    columns.push_back(j);
    entries.push_back(dense[j]);
  }
}

SparseRow::SparseRow(int size, const std::map<int, Expr>& by_column) : size(size) {
  for (const auto& [column, entry] : by_column) {
    if (entry.is_zero()) continue;
    columns.push_back(column);
    entries.push_back(entry);
  }
}

Expr SparseRow::operator[](int column) const {
  const auto found = std::ranges::lower_bound(columns, column);
  return found != columns.end() && *found == column ? entries[found - columns.begin()] : Expr(0);
}

Exprs SparseRow::dense() const {
  Exprs all(size);
  for (int k = 0; k < isize(columns); ++k) all[columns[k]] = entries[k];
  return all;
}

SparseRow SparseRow::through(const std::function<Expr(Expr)>& pass) const {
  SparseRow result;
  result.size = size;
  for (int k = 0; k < isize(columns); ++k) {
    const Expr entry = pass(entries[k]);
    if (entry.is_zero()) continue;
    result.columns.push_back(columns[k]);
    result.entries.push_back(entry);
  }
  return result;
}

SparseRows sparse(const ExprMatrix& matrix) { return {matrix.begin(), matrix.end()}; }

ExprMatrix dense(const SparseRows& rows) {
  ExprMatrix matrix(rows.size());
  std::ranges::transform(rows, matrix.begin(), &SparseRow::dense);
  return matrix;
}

Exprs entries_of(const SparseRows& rows) {
  Exprs all;
  for (const SparseRow& row : rows) append(all, row.entries);
  return all;
}

Expr dot(const SparseRow& row, const Exprs& vector) {
  Expr sum;
  for (int k = 0; k < isize(row.columns); ++k) sum += row.entries[k] * vector[row.columns[k]];
  return sum;
}

Columns::Columns(const Exprs& symbols) : tiers_(Reach::of(symbols).tiers) {
  for (const Expr symbol : symbols) numbers_.emplace(symbol.id(), size());
}

Exprs Columns::read_by(const Exprs& values) const {
  Exprs read = symbols_of(values, tiers_);
  std::erase_if(read, [&](Expr symbol) { return !numbers_.contains(symbol.id()); });
  std::ranges::sort(read, {}, [&](Expr symbol) { return numbers_.at(symbol.id()); });
  return read;
}

SparseRow Columns::weighted_gradient(const Exprs& values, const Exprs& weights) const {
  const Exprs read = read_by(values);
  SparseRow row(algebra::weighted_gradient(values, weights, read));
  row.size = size();
  for (int& column : row.columns) column = numbers_.at(read[column].id());
  return row;
}

}  // namespace appell::algebra
