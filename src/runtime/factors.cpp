#include "runtime/factors.h"

namespace appell::runtime {

using namespace algebra;

SymbolicFactors::SymbolicFactors(const ExprMatrix& matrix, const Keeps& keeps) {
  for (int i = 0; i < isize(matrix); ++i) {
    Exprs scaled, row;  // of L D, and of L
    for (int k = 0; k < isize(kept); ++k) {
      scaled.push_back(matrix[i][kept[k]] - dot(lower_[k], scaled));
      row.push_back(scaled[k] * inverses_[k]);
    }
    const Expr pivot = matrix[i][i] - dot(row, scaled);
    if (keeps && !keeps(i, pivot)) continue;
    kept.push_back(i);
    pivots.push_back(pivot);
    lower_.push_back(row);
    inverses_.push_back(1 / pivot);
  }
}

Exprs SymbolicFactors::forward(const Exprs& b) const {
  Exprs z;
  for (int k = 0; k < isize(kept); ++k) z.push_back(b[kept[k]] - dot(lower_[k], z));
  return z;
}

Exprs SymbolicFactors::divided(Exprs z) const {
  for (int k = 0; k < isize(z); ++k) z[k] = z[k] * inverses_[k];
  return z;
}

Exprs SymbolicFactors::backward(const Exprs& z, int size) const {
  Exprs x(size), rest = divided(z);
  for (int k = isize(kept) - 1; k >= 0; --k) {
    x[kept[k]] = rest[k];
    for (int j = 0; j < k; ++j) rest[j] -= lower_[k][j] * rest[k];
  }
  return x;
}

ExprMatrix row_products(const ExprMatrix& a, const ExprMatrix& b) {
  ExprMatrix result(a.size());
  for (int i = 0; i < isize(a); ++i) {
    for (int j = 0; j <= i; ++j) result[i].push_back(dot(a[i], b[j]));
  }
  return result;
}

Exprs less_rows(Exprs x, const ExprMatrix& rows, const Exprs& weights) {
  for (int i = 0; i < isize(rows); ++i) {
    for (int j = 0; j < isize(x); ++j) x[j] -= rows[i][j] * weights[i];
  }
  return x;
}

}  // namespace appell::runtime
