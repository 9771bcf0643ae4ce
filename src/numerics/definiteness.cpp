#include "numerics/definiteness.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "numerics/sparse_factors.h"
#include "numerics/sparse_row_space.h"

namespace appell::numerics {
namespace {

/// Of the greatest entry of a row: what its matrix may be off by, and what rounding adds to that of AᵀA.
constexpr double entry_error = 1e-12, gram_error = 1e-14;
/// Of AᵀA, beside the greatest entry of K.
constexpr std::array gram_weights = {1.0, 1e3, 1e6};

SparseMatrix row_margins(const SparseMatrix& square, double share, double least = 0) {
  Vector margins(square.rows());
  for (int i = 0; i < square.rows(); ++i) margins[i] = share * square.row_norm(i) + least;
  return SparseMatrix::diagonal(margins);
}

/// Nothing, if the matrix is positive definite. Else an x for which xᵀ A x is negative, or 0 if none was found.
std::optional<Vector> falling_direction(const SparseMatrix& symmetric) {
  const int n = symmetric.rows();
  const std::vector<int> order = minimum_degree_order(symmetric), all = indices(0, n);
  const SparseMatrix ordered = symmetric.part(order, all).transposed().part(order, all);
  SparseMatrix lower{n};
  for (int i = 0; i < n; ++i) {
    for (int k = ordered.starts[i]; k < ordered.starts[i + 1] && ordered.columns[k] <= i; ++k)
      lower.add(ordered.columns[k], ordered.values[k]);
    lower.end_row();
  }
  SparseLdl factors;
  Vector x(n);
  if (!factors.factor(lower)) return x;
  const Vector pivots = factors.pivots();
  const auto first = std::ranges::find_if_not(pivots, [](double pivot) { return pivot > 0; });
  if (first == pivots.end()) return std::nullopt;
  const Vector found = factors.direction(static_cast<int>(first - pivots.begin()));
  for (int k = 0; k < n; ++k) x[order[k]] = found[k];
  return x;
}

}  // namespace

Definiteness definiteness(const SparseMatrix& K, const SparseMatrix& A) {
  LeastNorm rows;
  if (A.rows() > 0) rows.factor(A);
  if (rows.rank() == K.rows()) return Definiteness::positive;
  const SparseMatrix gram = A.transposed().times(A), margins = row_margins(K, entry_error);
  const SparseMatrix least = K.plus(-1, margins), most = K.plus(1, margins),
                     penalty = gram.plus(-1, row_margins(gram, gram_error));
  for (const double weight : gram_weights) {
    const double w = weight * max_norm(K.values);
    if (!falling_direction(least.plus(w, penalty))) return Definiteness::positive;
    // With a margin, so that a neutral direction does not hide a falling one.
    if (std::optional<Vector> x = falling_direction(most.plus(w, gram).plus(1, margins))) {
      if (A.rows() > 0) rows.reject(x->data());
      if (inner(*x, most.times(*x)) < 0) return Definiteness::indefinite;
    }
    if (A.values.empty()) break;
  }
  return Definiteness::undecided;
}

bool is_semidefinite(const SparseMatrix& symmetric) {
  const double least = gram_error * max_norm(symmetric.values);
  return least == 0 || !falling_direction(symmetric.plus(1, row_margins(symmetric, entry_error, least)));
}

bool is_symmetric(const SparseMatrix& square, double tolerance) {
  const SparseMatrix skew = square.plus(-1, square.transposed());
  const double least = gram_error * max_norm(square.values);
  return std::ranges::all_of(indices(0, square.rows()),
                             [&](int i) { return skew.row_norm(i) <= tolerance * square.row_norm(i) + least; });
}

}  // namespace appell::numerics
