// A matrix of which only some entries are stored, by rows.
#pragma once

#include "numerics/linear.h"

namespace appell::numerics {

/// With fewer rows than this, a dense factorization is as quick, and may pivot.
constexpr int least_sparse_rows = 48;
/// So it is where more than this share of the entries is stored.
constexpr double most_sparse_share = 0.125;

struct SparseMatrix {
  int cols = 0;
  std::vector<int> starts = {0};  ///< of each row among the entries, and then their number
  std::vector<int> columns = {};  ///< of each entry, rising in each row
  Vector values = {};             ///< an entry may be 0

  /// Its entries that are not 0.
  static SparseMatrix of(const Matrix& dense);

  static SparseMatrix diagonal(const Vector& entries);

  /// Leaves no row, and keeps the storage.
  void clear(int width) {
    cols = width;
    starts.resize(1);
    columns.clear();
    values.clear();
  }
  /// Adds a row of another.
  void add_copy(const SparseMatrix& other, int row) {
    for (int k = other.starts[row]; k < other.starts[row + 1]; ++k) add(other.columns[k], other.values[k]);
    end_row();
  }
  /// Adds an entry to the row that is being written.
  void add(int column, double value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { starts.push_back(static_cast<int>(columns.size())); }

  [[nodiscard]] int rows() const { return static_cast<int>(starts.size()) - 1; }
  [[nodiscard]] bool is_empty(int row) const { return starts[row] == starts[row + 1]; }
  [[nodiscard]] bool has_pattern_of(const SparseMatrix& other) const {
    return cols == other.cols && starts == other.starts && columns == other.columns;
  }
  /// Whether a sparse factorization of it pays.
  [[nodiscard]] bool is_large() const {
    return rows() >= least_sparse_rows && static_cast<double>(values.size()) < most_sparse_share * rows() * cols;
  }
  [[nodiscard]] double operator()(int row, int column) const;
  [[nodiscard]] double row_norm(int row) const {
    return max_norm(values.data() + starts[row], starts[row + 1] - starts[row]);
  }
  [[nodiscard]] double row_times(int row, const double* x) const {
    double sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
    return sum;
  }
  /// The same without the terms' signs.
  [[nodiscard]] double row_terms(int row, const double* x) const {
    double sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) sum += std::abs(values[k] * x[columns[k]]);
    return sum;
  }
  /// Adds a multiple of a row to x.
  void add_row(int row, double factor, double* x) const {
    for (int k = starts[row]; k < starts[row + 1]; ++k) x[columns[k]] += factor * values[k];
  }
  void scale_row(int row, double factor) {
    for (int k = starts[row]; k < starts[row + 1]; ++k) values[k] *= factor;
  }
  void scale_columns(const Vector& factors);
  void divide_rows(const Vector& divisors) {
    for (int i = 0; i < rows(); ++i) scale_row(i, 1 / divisors[i]);
  }

  [[nodiscard]] SparseMatrix transposed() const;
  /// These rows, and of them these columns, which rise.
  [[nodiscard]] SparseMatrix part(const std::vector<int>& rows, const std::vector<int>& kept) const;
  /// This plus a multiple of another of its size.
  [[nodiscard]] SparseMatrix plus(double factor, const SparseMatrix& other) const;
  [[nodiscard]] SparseMatrix times(const SparseMatrix& other) const;
  [[nodiscard]] Vector times(const Vector& x) const;
  /// Writes the stored entries into a dense matrix of its size, and leaves the others.
  void write_to(Matrix& dense) const;
  [[nodiscard]] Matrix dense() const;
};

/// Gathers a row as a sum of multiples of others.
class RowSum {
 public:
  explicit RowSum(int cols) : values_(cols), is_met_(cols) {}

  void add(int column, double value) {
    if (!is_met_[column]) columns_.push_back(column);
    is_met_[column] = 1;
    values_[column] += value;
  }
  void add(double factor, const SparseMatrix& matrix, int row) {
    for (int k = matrix.starts[row]; k < matrix.starts[row + 1]; ++k) add(matrix.columns[k], factor * matrix.values[k]);
  }
  /// Makes it the next row of the matrix, and starts anew.
  void move_to(SparseMatrix& matrix);

 private:
  Vector values_;
  std::vector<char> is_met_;
  std::vector<int> columns_;
};

}  // namespace appell::numerics
