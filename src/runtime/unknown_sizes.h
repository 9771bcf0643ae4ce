// The sizes against which the unknowns of G = 0 are large or small, in any units.
//
// An acceleration x_j has the measure √H_jj |x_j|, and a force on that coordinate the measure |f|/√H_jj. The two have
// one unit, whatever the coordinate's is. So the greatest of them gives a size to every acceleration, input and
// multiplier.
#pragma once

#include "runtime/constraint_solver.h"

namespace appell::runtime {

class UnknownSizes {
 public:
  UnknownSizes(int accelerations, int rows, int servos);

  /// At the solver's last evaluation, with these unknowns, and with a measure of at least `least`.
  void take(const ConstraintSolver& solver, const double* z, double least);
  /// The size of one of x, u and μ. It is 0 if nothing gives it one.
  double operator[](int i) const { return sizes_[i]; }
  [[nodiscard]] const Vector& all() const { return sizes_; }
  /// The greatest measure of these accelerations and inputs.
  [[nodiscard]] double measure(const double* x) const;
  /// The measure of a force on one coordinate.
  [[nodiscard]] double force_measure(int j, double force) const;

 private:
  /// Gives a size to those unknowns of an equation that have no measure, from the terms of those that have.
  void pass_on(const SparseMatrix& slopes, int row, const double* by_inputs, std::ptrdiff_t stride);

  int n_, g_, s_;
  Vector weights_, sizes_;  // a weight is the measure of a unit of an unknown
};

}  // namespace appell::runtime
