// What the stiffness on the virtual displacements tells of an equilibrium's stability.
#pragma once

#include "analysis/equilibrium.h"

namespace appell::analysis {

class Stiffness {
 public:
  /// `statics` is at an equilibrium.
  explicit Stiffness(Statics& statics);

  /// Where there is no mass to ask.
  [[nodiscard]] Stability verdict();
  /// By the theorems of Kelvin, Tait and Chetaev, in a time that follows a sparse factor. A least potential energy is
  /// stable unless a damper drives. Any other is unstable, unless a gyroscopic force may hold it.
  [[nodiscard]] Stability energy_verdict();

 private:
  /// In natural units, of the Jacobian of all equations.
  [[nodiscard]] SparseMatrix stiffness(const SparseMatrix& slopes) const;
  /// The rows of A, each of size 1.
  [[nodiscard]] SparseMatrix rows(const SparseMatrix& slopes) const;
  [[nodiscard]] SparseMatrix in_units(SparseMatrix by_displacements) const;

  Statics& statics_;
  const model::Model& model_;
  int n_;
  Vector displacements_;  // a unit of each
  SparseMatrix motion_;
};

}  // namespace appell::analysis
