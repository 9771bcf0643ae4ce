// The natural sizes of a Jacobian's rows and unknowns, so that rank does not depend on the model's units.
#pragma once

#include "algebra/evaluate.h"
#include "algebra/sparse.h"
#include "numerics/sparse.h"

namespace appell::runtime {

using namespace numerics;

struct Scaling {
  Vector units;  ///< of each unknown
  Vector sizes;  ///< of each row, with the unknowns in their units

  Scaling() = default;
  /// Near the given state. An unknown has the unit 1 unless every row weighs it far less than some other, as a length
  /// beside an angle at the Earth's radius; and a multiplier has that of the inertia that it meets.
  /// Where the unknowns' inertias are given, one that is as heavy as the others is only weakly bound, and keeps their
  /// unit.
  Scaling(const algebra::SparseRows& jacobian, const algebra::Exprs& unknowns, const algebra::Values& state,
          const Vector& inertias = {});

  /// Brings a row into natural sizes, and returns what it was divided by.
  double scale(int row, SparseMatrix& matrix) const;
  /// The rows at a state, in natural sizes.
  [[nodiscard]] SparseMatrix scaled(const algebra::SparseRows& jacobian, const algebra::Values& state) const;
};

}  // namespace appell::runtime
