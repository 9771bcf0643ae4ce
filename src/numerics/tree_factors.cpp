#include "numerics/tree_factors.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace appell::numerics {

TreeFactors::TreeFactors(const SparseMatrix& lower)
    : parents_(lower.rows(), -1), L_{lower.rows()}, is_reached_(lower.rows()), spread_(lower.rows(), Bundle::Zero()) {
  const int size = lower.rows();
  const SparseMatrix upper = lower.transposed();
  for (int j = size - 1; j >= 0; --j) {
    for (int at = upper.starts[j]; at < upper.starts[j + 1]; ++at) {
      int root = upper.columns[at];
      while (parents_[root] >= 0) root = parents_[root];
      if (root != j) parents_[root] = j;
    }
  }
  for (int i = 0; i < size; ++i) {
    for (int j = i; j >= 0; j = parents_[j]) L_.add(j, 0);
    L_.end_row();
    for (int at = lower.starts[i]; at < lower.starts[i + 1]; ++at) {
      const int j = lower.columns[at];
      places_.push_back(L_.starts[i + 1] - (L_.starts[j + 1] - L_.starts[j]));
    }
  }
}

double TreeFactors::operations() const {
  double count = 0;
  for (int i = 0; i < L_.rows(); ++i) count += std::pow(L_.starts[i + 1] - L_.starts[i], 2);
  return count;
}

bool TreeFactors::factor(const double* entries) {
  std::ranges::fill(L_.values, 0);
  for (const int place : places_) L_.values[place] = *entries++;
  for (int k = L_.rows() - 1; k >= 0; --k) {
    double* row = &L_.values[L_.starts[k]];
    const int length = L_.starts[k + 1] - L_.starts[k];
    if (!(row[0] > 0)) return false;
    const double inverse = 1 / row[0];
    for (int i = 1; i < length; ++i) {
      const double share = row[i] * inverse;
      double* above = &L_.values[L_.starts[L_.columns[L_.starts[k] + i]]];
      for (int j = i; j < length; ++j) above[j - i] -= share * row[j];
      row[i] = share;
    }
    row[0] = std::sqrt(inverse);
  }
  return true;
}

void TreeFactors::halve(const SparseMatrix& rows, SparseMatrix& result) {
  result.clear(rows.cols);
  const auto leaf = [&](int i) { return rows.is_empty(i) ? -1 : rows.columns[rows.starts[i + 1] - 1]; };
  for (int first = 0, count = 0; first < rows.rows(); first += count) {
    count = 1;
    while (count < Bundle::SizeAtCompileTime && first + count < rows.rows() && leaf(first + count) == leaf(first))
      ++count;
    halve_bundle(rows, first, count, result);
  }
}

void TreeFactors::halve_bundle(const SparseMatrix& rows, int first, int count, SparseMatrix& result) {
  reached_.clear();
  for (int i = 0; i < count; ++i) {
    for (int at = rows.starts[first + i + 1] - 1; at >= rows.starts[first + i]; --at) {
      spread_[rows.columns[at]][i] = rows.values[at];
      for (int j = rows.columns[at]; j >= 0 && is_reached_[j] == 0; j = parents_[j]) {
        is_reached_[j] = 1;
        reached_.push_back(j);
      }
    }
  }
  if (!std::ranges::is_sorted(reached_, std::greater<>())) std::ranges::sort(reached_, std::greater<>());
  const std::size_t start = result.values.size(), length = reached_.size();
  result.columns.resize(start + count * length);
  result.values.resize(start + count * length);
  std::size_t place = start + length;
  for (const int k : reached_) {
    const Bundle own = spread_[k];
    spread_[k].setZero();
    is_reached_[k] = 0;
    for (int at = L_.starts[k] + 1; at < L_.starts[k + 1]; ++at) spread_[L_.columns[at]] -= L_.values[at] * own;
    --place;
    for (int i = 0; i < count; ++i) {
      result.columns[place + i * length] = k;
      result.values[place + i * length] = own[i] * L_.values[L_.starts[k]];
    }
  }
  for (int i = 1; i <= count; ++i) result.starts.push_back(static_cast<int>(start + i * length));
}

void TreeFactors::finish(double* w) const {
  for (int k = 0; k < L_.rows(); ++k) {
    w[k] *= L_.values[L_.starts[k]];
    for (int at = L_.starts[k] + 1; at < L_.starts[k + 1]; ++at) w[k] -= L_.values[at] * w[L_.columns[at]];
  }
}

void TreeFactors::solve(double* x) const {
  for (int k = L_.rows() - 1; k >= 0; --k) {
    for (int at = L_.starts[k] + 1; at < L_.starts[k + 1]; ++at) x[L_.columns[at]] -= L_.values[at] * x[k];
    x[k] *= L_.values[L_.starts[k]];
  }
  finish(x);
}

}  // namespace appell::numerics
