// Newton's steps of least norm onto constraints that may be redundant, or near a singular position: by a dense
// factorization, and by a sparse one.
//
// Off the constraints, redundant rows look independent. So a projection starts with the rank of the motion so far, and
// that may rise only once they hold.
#pragma once

#include <functional>
#include <utility>

#include "numerics/sparse_row_space.h"

namespace appell::runtime {

using namespace numerics;

/// Whether a row with this pivot is to be left out, if its part of the step is so long.
using Doubt = std::function<bool(double pivot, double step)>;

/// The row that is nearest to dependent among those of the motion so far, and its pivot. -1, if there is none.
struct WeakestRow {
  int row = -1;
  double pivot = 1;
};

class DenseCorrection {
 public:
  /// Takes the rank at a state that satisfies the constraints.
  void start(const SparseMatrix& jacobian);
  void begin() { held_ = rank_; }
  /// The step that makes up the sides. Linear rows have the rank that they show.
  void step(const SparseMatrix& jacobian, const Vector& sides, bool linear, const Doubt& doubts, Vector& result);
  /// Once the steps are small: whether more rows have shown to be independent. The next step then takes them.
  bool gains_rank() { return std::exchange(held_, found_) != found_; }
  [[nodiscard]] WeakestRow weakest() const;
  /// Removes from x what the last step would.
  void reject(double* x) { space_.reject(x, used_); }
  /// Takes the rank that was found as that of the motion.
  void accept() { rank_ = found_; }

 private:
  void factor(const SparseMatrix& jacobian);

  Matrix dense_;
  RowSpace space_;
  int rank_ = 0, found_ = 0, held_ = 0, used_ = 0;
};

/// The same. Its order of rows is fixed, so it remembers which are dependent, and not how many.
class SparseCorrection {
 public:
  void start(const SparseMatrix& jacobian);
  void begin() { held_ = dependent_; }
  void step(const SparseMatrix& jacobian, const Vector& sides, bool linear, const Doubt& doubts, Vector& result);
  bool gains_rank();
  [[nodiscard]] WeakestRow weakest() const { return weakest_; }
  void reject(double* x) { space_.reject(x); }
  void accept() { dependent_ = found_; }

 private:
  static std::vector<bool> unused_rows(const SparseRowSpace& space);

  SparseRowSpace space_, unheld_;  // the latter with no row left out beforehand
  std::vector<bool> dependent_, found_, held_;
  int held_rank_ = 0;
  WeakestRow weakest_;
  Vector coordinates_;
};

}  // namespace appell::runtime
