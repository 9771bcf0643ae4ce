// Signorini's and Coulomb's laws, solved to rounding: Newton's method on the equations of Alart and Curnier (1991).
//
// Redundant contacts make W singular. So each solve is of a problem whose forces give way about those of the last, and
// these proximal steps close in on a solution. It shares a load among like contacts as their symmetry does.
#pragma once

#include <optional>

#include "numerics/cones.h"

namespace appell::numerics {

/// The diagonal of W is of about 1. See `ContactProblem::solve_coulomb`.
std::optional<Vector> coulomb_forces(const Matrix& W, const Vector& b, const Cones& cones);

}  // namespace appell::numerics
