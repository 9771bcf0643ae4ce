#include "numerics/sparse_row_space.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numerics/scatter.h"

namespace appell::numerics {
namespace {

/// Each pass of a solve gains as many digits as R has.
constexpr int seminormal_passes = 2;
/// The search for the least multiples ends at this share of its first residual, or after so many passes for each row
/// that is left out.
constexpr double least_residual = 1e-14;
constexpr int passes_for_a_row = 10;

/// The lower triangle of the pattern of A Aᵀ.
SparseMatrix gram_pattern(const SparseMatrix& A, const SparseMatrix& by_columns) {
  SparseMatrix gram{A.rows()};
  std::vector<int> met(A.rows(), -1);
  for (int i = 0; i < A.rows(); ++i) {
    for (int k = A.starts[i]; k < A.starts[i + 1]; ++k) {
      for (int l = by_columns.starts[A.columns[k]]; by_columns.columns[l] < i; ++l) {
        if (std::exchange(met[by_columns.columns[l]], i) != i) gram.add(by_columns.columns[l], 1);
      }
    }
    std::sort(gram.columns.begin() + gram.starts.back(), gram.columns.end());
    gram.end_row();
  }
  return gram;
}

}  // namespace

void SparseRowSpace::analyse() {
  const int g = A_.rows();
  SparseMatrix numbered = A_;
  for (std::size_t k = 0; k < numbered.values.size(); ++k) numbered.values[k] = static_cast<double>(k);
  order_ = minimum_degree_order(gram_pattern(A_, numbered.transposed()));
  place_.resize(g);
  for (int k = 0; k < g; ++k) place_[order_[k]] = k;

  const SparseMatrix by_columns = numbered.part(order_, indices(0, A_.cols)).transposed();
  std::vector<int> sorted = indices(0, A_.cols);
  std::erase_if(sorted, [&](int j) { return by_columns.is_empty(j); });
  std::ranges::stable_sort(sorted, {}, [&](int j) { return by_columns.columns[by_columns.starts[j]]; });
  columns_ = by_columns.part(sorted, indices(0, g));

  // A row of R has the entries of the columns that start at it, and what its children in the tree of elimination leave.
  std::vector<std::vector<int>> patterns(g);
  for (int j = 0; j < columns_.rows(); ++j) {
    const auto first = columns_.columns.begin() + columns_.starts[j];
    patterns[*first].insert(patterns[*first].end(), first, columns_.columns.begin() + columns_.starts[j + 1]);
  }
  R_ = {g};
  for (int k = 0; k < g; ++k) {
    std::vector<int> own = std::move(patterns[k]);
    own.push_back(k);
    std::ranges::sort(own);
    own.erase(std::unique(own.begin(), own.end()), own.end());
    for (const int column : own) R_.add(column, 0);
    R_.end_row();
    if (own.size() > 1) patterns[own[1]].insert(patterns[own[1]].end(), own.begin() + 1, own.end());
  }
  pivots_.resize(g);
  work_.assign(g, 0);
}

void SparseRowSpace::absorb(int place) {
  double* R = R_.values.data();
  const int* columns = R_.columns.data();
  while (place >= 0) {
    const int first = R_.starts[place], end = R_.starts[place + 1];
    const double a = R[first], b = std::exchange(work_[place], 0);
    if (a == 0 && b != 0) {
      R[first] = b;
      for (int k = first + 1; k < end; ++k) R[k] = std::exchange(work_[columns[k]], 0);
      return;
    }
    const double length = b == 0 ? a : std::sqrt(a * a + b * b);
    const double inverse = length == 0 ? 0 : 1 / length, c = length == 0 ? 1 : a * inverse, s = b * inverse;
    R[first] = length;
    place = -1;
    for (int k = end - 1; k > first; --k) {
      const double r = R[k], w = work_[columns[k]];
      R[k] = c * r + s * w;
      work_[columns[k]] = c * w - s * r;
      if (work_[columns[k]] != 0) place = columns[k];
    }
  }
}

void SparseRowSpace::factor(const SparseMatrix& A, double tolerance, const std::vector<bool>& left_out,
                            double damping) {
  if (A.has_pattern_of(A_) && std::ssize(place_) == A.rows()) {
    A_.values = A.values;
  } else {
    A_ = A;
    analyse();
  }
  damping_ = damping;
  std::ranges::fill(R_.values, 0);
  for (int k = 0; k < R_.rows() && damping > 0; ++k) R_.values[R_.starts[k]] = std::sqrt(damping);
  rank_ = 0;
  for (int k = 0, j = 0; k < R_.rows(); ++k) {
    for (; j < columns_.rows() && columns_.columns[columns_.starts[j]] == k; ++j) {
      for (int l = columns_.starts[j]; l < columns_.starts[j + 1]; ++l)
        work_[columns_.columns[l]] = A_.values[static_cast<std::size_t>(columns_.values[l])];
      absorb(k);
    }
    pivots_[k] = std::abs(R_.values[R_.starts[k]]);
    if (pivots_[k] > tolerance && (left_out.empty() || !left_out[order_[k]])) {
      ++rank_;
      continue;
    }
    // The direction that this row would have taken is free for the later ones.
    for (int l = R_.starts[k]; l < R_.starts[k + 1]; ++l) work_[R_.columns[l]] = std::exchange(R_.values[l], 0);
    work_[k] = 0;
    absorb(k);
  }
}

/// Leaves R⁻ᵀ sides in `work_`.
void SparseRowSpace::forward(const Vector& sides) {
  for (int k = 0; k < R_.rows(); ++k) {
    const int first = R_.starts[k];
    const double value = work_[k] = R_.values[first] == 0 ? 0 : (work_[k] + sides[order_[k]]) / R_.values[first];
    for (int l = first + 1; l < R_.starts[k + 1]; ++l) work_[R_.columns[l]] -= R_.values[l] * value;
  }
}

void SparseRowSpace::solve_normal(Vector& sides) {
  forward(sides);
  for (int k = R_.rows() - 1; k >= 0; --k) {
    const int first = R_.starts[k];
    double rest = work_[k];
    for (int l = first + 1; l < R_.starts[k + 1]; ++l) rest -= R_.values[l] * work_[R_.columns[l]];
    sides[order_[k]] = work_[k] = R_.values[first] == 0 ? 0 : rest / R_.values[first];
  }
  std::ranges::fill(work_, 0);
}

void SparseRowSpace::coordinates(const Vector& sides, Vector& result) {
  forward(sides);
  result.resize(work_.size());
  for (int k = 0; k < R_.rows(); ++k) result[order_[k]] = std::exchange(work_[k], 0);
}

void SparseRowSpace::least_norm(const Vector& sides, Vector& x) {
  x.assign(A_.cols, 0);
  weights_.assign(A_.rows(), 0);
  sides_ = sides;
  for (int pass = 0; pass < seminormal_passes; ++pass) {
    for (int i = 0; i < A_.rows() && pass > 0; ++i)
      sides_[i] = sides[i] - A_.row_times(i, x.data()) - damping_ * weights_[i];
    solve_normal(sides_);
    for (int i = 0; i < A_.rows(); ++i) {
      weights_[i] += sides_[i];
      A_.add_row(i, sides_[i], x.data());
    }
  }
}

void SparseRowSpace::reject(double* x, Vector& weights) {
  weights.assign(A_.rows(), 0);
  sides_.resize(A_.rows());
  for (int pass = 0; pass < seminormal_passes; ++pass) {
    for (int i = 0; i < A_.rows(); ++i) sides_[i] = A_.row_times(i, x);
    solve_normal(sides_);
    for (int i = 0; i < A_.rows(); ++i) {
      weights[i] += sides_[i];
      A_.add_row(i, -sides_[i], x);
    }
  }
}

/// With the rows left out as C times those in use, their multiples μ solve (I + C Cᵀ) μ = C λ. This takes conjugate
/// gradients, and forms no C.
void SparseRowSpace::minimize(const Vector& divisors, double* multiples) {
  const int g = A_.rows();
  Vector x, weights;
  const auto times_C = [&](Vector of_used) {
    for (int i = 0; i < g; ++i) of_used[i] /= divisors[i];
    least_norm(of_used, x);
    for (int i = 0; i < g; ++i) of_used[i] = uses(i) ? 0 : divisors[i] * A_.row_times(i, x.data());
    return of_used;
  };
  const auto times_C_transposed = [&](const Vector& of_others) {
    x.assign(A_.cols, 0);
    for (int i = 0; i < g; ++i) A_.add_row(i, uses(i) ? 0 : divisors[i] * of_others[i], x.data());
    reject(x.data(), weights);
    for (int i = 0; i < g; ++i) weights[i] /= divisors[i];
    return weights;
  };
  Vector basic = times_C_transposed({multiples, multiples + g}), others(g);
  for (int i = 0; i < g; ++i) basic[i] += uses(i) ? multiples[i] : 0;
  Vector residual = times_C(basic), direction = residual;
  double square = inner(residual, residual);
  const double enough = least_residual * least_residual * square;
  for (int pass = 0; pass < passes_for_a_row * (g - rank_) && square > enough; ++pass) {
    Vector image = times_C(times_C_transposed(direction));
    std::ranges::transform(image, direction, image.begin(), std::plus<>());
    const double length = square / inner(direction, image);
    for (int i = 0; i < g; ++i) {
      others[i] += length * direction[i];
      residual[i] -= length * image[i];
    }
    const double before = std::exchange(square, inner(residual, residual));
    for (int i = 0; i < g; ++i) direction[i] = residual[i] + square / before * direction[i];
  }
  const Vector taken_over = times_C_transposed(others);
  for (int i = 0; i < g; ++i) multiples[i] = uses(i) ? basic[i] - taken_over[i] : others[i];
}

/// The solution for rough sides tells the least singular value.
bool LeastNorm::factor_square(const SparseMatrix& A, double tolerance) {
  rows_ = indices(0, A.rows());
  std::erase_if(rows_, [&](int i) { return A.row_norm(i) == 0; });
  std::vector<bool> is_read(A.cols);
  for (std::size_t k = 0; k < A.values.size(); ++k) is_read[A.columns[k]] = is_read[A.columns[k]] || A.values[k] != 0;
  columns_ = indices(0, A.cols);
  std::erase_if(columns_, [&](int j) { return !is_read[j]; });
  if (rows_.empty() || rows_.size() != columns_.size() || !square_.factor(A.part(rows_, columns_))) return false;
  Vector x(rows_.size());
  for (std::size_t k = 0; k < x.size(); ++k) x[k] = scatter(0, k) - 0.5;
  square_.solve(x.data());
  rank_ = static_cast<int>(x.size());
  return max_norm(x) * tolerance < 1;
}

void LeastNorm::reject(double* x) {
  if (!is_square_) return is_sparse_ ? sparse_.reject(x) : dense_.reject(x, rank_);
  for (const int j : columns_) x[j] = 0;
}

void LeastNorm::factor(const SparseMatrix& A, double tolerance) {
  cols_ = A.cols;
  is_sparse_ = A.is_large();
  is_square_ = is_sparse_ && factor_square(A, tolerance);
  if (is_square_) return;
  is_sparse_ ? sparse_.factor(A, tolerance) : dense_.factor(A.dense());
  rank_ = is_sparse_ ? sparse_.rank() : dense_.rank(tolerance);
}

void LeastNorm::factor_damped(const SparseMatrix& A, double damping) {
  cols_ = A.cols;
  rank_ = A.rows();
  is_square_ = false;
  is_sparse_ = A.is_large();
  if (is_sparse_) return sparse_.factor(A, 0, {}, damping);
  Matrix widened = Matrix::Zero(A.rows(), A.cols + A.rows());
  A.write_to(widened);
  for (int i = 0; i < A.rows(); ++i) widened(i, A.cols + i) = std::sqrt(damping);
  dense_.factor(widened);
}

void LeastNorm::solve(const Vector& sides, Vector& x) {
  if (is_square_) {
    Vector part(rank_);
    std::ranges::transform(rows_, part.begin(), [&](int i) { return sides[i]; });
    square_.solve(part.data());
    x.assign(cols_, 0);
    for (int k = 0; k < rank_; ++k) x[columns_[k]] = part[k];
    return;
  }
  is_sparse_ ? sparse_.least_norm(sides, x) : dense_.least_norm(sides, rank_, x);
  x.resize(cols_);
}

}  // namespace appell::numerics
