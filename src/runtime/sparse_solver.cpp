#include "runtime/sparse_solver.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "numerics/scatter.h"

namespace appell::runtime {
namespace {

/// An unknown that more rows than this read may be eliminated after them, lest it tie them all together.
constexpr int hub_rows = 50;
/// A solution has settled when each equation misses by less than the first share of its terms, or of the second share
/// of the greatest terms among its kind.
constexpr double settled_miss = 1e-14, least_terms = 1e-3;
constexpr int most_refinements = 4;
/// A motion is undetermined if it meets less than this share of the inertia of its unknowns. An unknown takes part in
/// it if that share of it is left.
constexpr double unresisted_share = 1e-12, moving_share = 1e-6;

/// The pattern of the system, each of whose values is the place of that entry among those of H, of A and of the
/// diagonal.
SparseMatrix numbered_system(SparseMatrix H, SparseMatrix A) {
  const int n = H.rows();
  std::iota(H.values.begin(), H.values.end(), 0.0);
  std::iota(A.values.begin(), A.values.end(), static_cast<double>(H.values.size()));
  const SparseMatrix by_columns = A.transposed();
  SparseMatrix system{n + A.rows()};
  const auto copy_row = [&](const SparseMatrix& from, int row, int first) {
    for (int k = from.starts[row]; k < from.starts[row + 1]; ++k) system.add(first + from.columns[k], from.values[k]);
  };
  for (int j = 0; j < n; ++j) {
    copy_row(H, j, 0);
    copy_row(by_columns, j, n);
    system.end_row();
  }
  for (int i = 0; i < A.rows(); ++i) {
    copy_row(A, i, 0);
    system.add(n + i, static_cast<double>(H.values.size() + A.values.size() + i));
    system.end_row();
  }
  return system;
}

/// An order of little fill, in which each row waits for its unknowns.
std::vector<int> elimination_order(const SparseMatrix& system, const SparseMatrix& A) {
  const int n = A.cols;
  const SparseMatrix by_columns = A.transposed();
  const auto is_hub = [&](int j) { return by_columns.starts[j + 1] - by_columns.starts[j] > hub_rows; };
  std::vector<int> waits(A.rows(), 1), order;  // each row for its own turn too
  for (int i = 0; i < A.rows(); ++i)
    waits[i] += static_cast<int>(
        std::count_if(A.columns.begin() + A.starts[i], A.columns.begin() + A.starts[i + 1], std::not_fn(is_hub)));
  order.reserve(system.rows());
  const auto release = [&](int row) {
    if (--waits[row] == 0) order.push_back(n + row);
  };
  for (const int next : minimum_degree_order(system)) {
    if (next >= n) {
      release(next - n);
      continue;
    }
    order.push_back(next);
    for (int k = by_columns.starts[next]; k < by_columns.starts[next + 1] && !is_hub(next); ++k)
      release(by_columns.columns[k]);
  }
  return order;
}

}  // namespace

SparseSolver::SparseSolver(const SparseMatrix& H, const SparseMatrix& A)
    : n_(H.rows()), g_(A.rows()), left_out_(g_), entries_(H.values.size() + A.values.size() + g_) {
  const SparseMatrix system = numbered_system(H, A);
  order_ = elimination_order(system, A);
  const std::vector<int> all = indices(0, n_ + g_);
  whole_ = system.part(order_, all).transposed().part(order_, all).transposed();
  sources_.assign(whole_.values.begin(), whole_.values.end());
  lower_.cols = n_ + g_;
  for (int i = 0; i < n_ + g_; ++i) {
    for (int k = whole_.starts[i]; k < whole_.starts[i + 1] && whole_.columns[k] <= i; ++k) {
      lower_.add(whole_.columns[k], 0);
      of_lower_.push_back(k);
    }
    lower_.end_row();
  }
}

void SparseSolver::choose(const SparseMatrix& scaled) {
  rows_.factor(scaled);
  rank_ = rows_.rank();
  regularity_ = 1;
  for (int i = 0; i < g_; ++i) {
    left_out_[i] = !rows_.uses(i);
    if (uses(i)) regularity_ = std::min(regularity_, rows_.pivot(i));
  }
}

void SparseSolver::factor(const SparseMatrix& H, const SparseMatrix& A) {
  const auto of_A = std::ranges::copy(H.values, entries_.begin()).out, diagonal = std::ranges::copy(A.values, of_A).out;
  for (int i = 0; i < g_; ++i) {
    diagonal[i] = uses(i) ? 0 : -1;
    if (!uses(i)) std::fill(of_A + A.starts[i], of_A + A.starts[i + 1], 0);
  }
  std::ranges::transform(sources_, whole_.values.begin(), [&](int place) { return entries_[place]; });
  std::ranges::transform(of_lower_, lower_.values.begin(), [&](int place) { return whole_.values[place]; });
  has_ldl_ = ldl_.factor(lower_);
  has_lu_ = false;
}

/// Returns whether the solution has settled.
bool SparseSolver::refine(const std::function<void(double*)>& inverse) {
  solution_ = sides_;
  inverse(solution_.data());
  change_.resize(sides_.size());
  Vector terms(sides_.size());
  for (int pass = 0; pass < most_refinements; ++pass) {
    std::array<double, 2> greatest{};  // among the balances, and among the rows
    for (int i = 0; i < n_ + g_; ++i) {
      double miss = sides_[i], size = std::abs(miss);
      for (int k = whole_.starts[i]; k < whole_.starts[i + 1]; ++k) {
        const double term = whole_.values[k] * solution_[whole_.columns[k]];
        miss -= term;
        size += std::abs(term);
      }
      std::tie(change_[i], terms[i]) = std::pair(miss, size);
      double& of_kind = greatest[order_[i] < n_ ? 0 : 1];
      of_kind = std::max(of_kind, size);
    }
    bool settled = true;
    for (int i = 0; i < n_ + g_; ++i)
      settled =
          settled && std::abs(change_[i]) <= settled_miss * (terms[i] + least_terms * greatest[order_[i] < n_ ? 0 : 1]);
    if (settled) return true;
    inverse(change_.data());
    std::ranges::transform(solution_, change_, solution_.begin(), std::plus<>());
    if (max_norm(change_) <= settled_miss * max_norm(solution_)) return true;  // where all terms of a kind are rounding
  }
  return false;
}

void SparseSolver::solve(double* z) {
  sides_.resize(order_.size());
  std::ranges::transform(order_, sides_.begin(), [&](int j) { return j < n_ || uses(j - n_) ? z[j] : 0; });
  if (!has_ldl_ || has_lu_ || !refine([&](double* x) { ldl_.solve(x); })) {
    if (!std::exchange(has_lu_, true)) lu_.factor(whole_);
    refine([&](double* x) { lu_.solve(x); });
  }
  for (int k = 0; k < n_ + g_; ++k) z[order_[k]] = solution_[k];
}

void SparseSolver::minimize(const SparseMatrix& scaled, const Vector& divisors, double* multipliers) {
  rows_.factor(scaled, 0, left_out_);
  rows_.minimize(divisors, multipliers);
}

/// Each row has one negative pivot, and each motion of negative energy has another (Sylvester's law of inertia).
bool SparseSolver::is_definite() const {
  return !has_ldl_ || has_lu_ || std::ranges::count_if(ldl_.pivots(), [](double pivot) { return pivot < 0; }) == g_;
}

long SparseSolver::operations() const {
  const long entries = has_ldl_ ? ldl_.size() : std::ssize(lower_.values);
  return entries * (entries / std::max(n_ + g_, 1) + 5) + 4 * static_cast<long>(whole_.values.size());
}

std::vector<int> unresisted(SparseMatrix H, const SparseMatrix& scaled, const Vector& sizes, const Vector& units) {
  H.scale_columns(units);
  for (int j = 0; j < H.rows(); ++j)
    H.scale_row(j, sizes[j] > 0 ? 1 / std::max(sizes[j] * units[j], H.row_norm(j)) : 0);
  for (int i = 0; i < scaled.rows(); ++i) {
    for (int k = scaled.starts[i]; k < scaled.starts[i + 1]; ++k) H.add(scaled.columns[k], scaled.values[k]);
    H.end_row();
  }
  SparseRowSpace space;
  space.factor(H.transposed(), unresisted_share);
  if (space.rank() == H.cols) return {};
  // The columns that are left out are combinations of the others, with these weights.
  Vector force(H.rows()), motion;
  for (int j = 0; j < H.cols; ++j) space.matrix().add_row(j, space.uses(j) ? 0 : 1 + scatter(0, j), force.data());
  space.reject(force.data(), motion);
  std::vector<int> loose = indices(0, H.cols);
  std::erase_if(loose, [&](int j) { return space.uses(j) && std::abs(motion[j]) <= moving_share; });
  return loose;
}

}  // namespace appell::runtime
