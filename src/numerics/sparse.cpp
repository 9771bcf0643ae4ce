#include "numerics/sparse.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace appell::numerics {

SparseMatrix SparseMatrix::of(const Matrix& dense) {
  SparseMatrix result{static_cast<int>(dense.cols())};
  for (int i = 0; i < dense.rows(); ++i) {
    for (int j = 0; j < dense.cols(); ++j) {
      if (dense(i, j) != 0) result.add(j, dense(i, j));
    }
    result.end_row();
  }
  return result;
}

SparseMatrix SparseMatrix::diagonal(const Vector& entries) {
  const int n = static_cast<int>(entries.size());
  return {n, indices(0, n + 1), indices(0, n), entries};
}

double SparseMatrix::operator()(int row, int column) const {
  const auto end = columns.begin() + starts[row + 1],
             found = std::lower_bound(columns.begin() + starts[row], end, column);
  return found != end && *found == column ? values[found - columns.begin()] : 0;
}

void SparseMatrix::scale_columns(const Vector& factors) {
  for (std::size_t k = 0; k < values.size(); ++k) values[k] *= factors[columns[k]];
}

SparseMatrix SparseMatrix::transposed() const {
  SparseMatrix result{rows(), std::vector<int>(cols + 1), columns, values};
  for (const int j : columns) ++result.starts[j + 1];
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  std::vector<int> next = result.starts;
  for (int i = 0; i < rows(); ++i) {
    for (int k = starts[i]; k < starts[i + 1]; ++k) {
      const int place = next[columns[k]]++;
      result.columns[place] = i;
      result.values[place] = values[k];
    }
  }
  return result;
}

SparseMatrix SparseMatrix::part(const std::vector<int>& rows, const std::vector<int>& kept) const {
  SparseMatrix result{static_cast<int>(kept.size())};
  std::vector<int> numbers(cols, -1);
  for (int j = 0; j < result.cols; ++j) numbers[kept[j]] = j;
  for (const int i : rows) {
    for (int k = starts[i]; k < starts[i + 1]; ++k) {
      if (numbers[columns[k]] >= 0) result.add(numbers[columns[k]], values[k]);
    }
    result.end_row();
  }
  return result;
}

SparseMatrix SparseMatrix::plus(double factor, const SparseMatrix& other) const {
  SparseMatrix result{cols};
  for (int i = 0; i < rows(); ++i) {
    for (int a = starts[i], b = other.starts[i]; a < starts[i + 1] || b < other.starts[i + 1];) {
      const int own = a < starts[i + 1] ? columns[a] : cols, others = b < other.starts[i + 1] ? other.columns[b] : cols;
      const double first = own <= others ? values[a++] : 0;
      result.add(std::min(own, others), others <= own ? first + factor * other.values[b++] : first);
    }
    result.end_row();
  }
  return result;
}

SparseMatrix SparseMatrix::times(const SparseMatrix& other) const {
  SparseMatrix result{other.cols};
  RowSum sum(other.cols);
  for (int i = 0; i < rows(); ++i) {
    for (int k = starts[i]; k < starts[i + 1]; ++k) sum.add(values[k], other, columns[k]);
    sum.move_to(result);
  }
  return result;
}

Vector SparseMatrix::times(const Vector& x) const {
  Vector result(rows());
  for (int i = 0; i < rows(); ++i) result[i] = row_times(i, x.data());
  return result;
}

void RowSum::move_to(SparseMatrix& matrix) {
  if (static_cast<double>(columns_.size()) > most_sparse_share * matrix.cols) {
    columns_.clear();
    for (int j = 0; j < matrix.cols; ++j) {
      if (is_met_[j] != 0) columns_.push_back(j);
    }
  } else {
    std::ranges::sort(columns_);
  }
  for (const int j : columns_) {
    matrix.add(j, std::exchange(values_[j], 0));
    is_met_[j] = 0;
  }
  matrix.end_row();
  columns_.clear();
}

void SparseMatrix::write_to(Matrix& dense) const {
  for (int i = 0; i < rows(); ++i) {
    for (int k = starts[i]; k < starts[i + 1]; ++k) dense(i, columns[k]) = values[k];
  }
}

Matrix SparseMatrix::dense() const {
  Matrix result = Matrix::Zero(rows(), cols);
  write_to(result);
  return result;
}

}  // namespace appell::numerics
