// The linear complementarity problem of one-sided contacts: x ≥ 0 and w = W x + b ≥ 0, with x·w = 0.
#pragma once

#include <optional>

#include "numerics/linear.h"

namespace appell::numerics {

/// W is symmetric and semidefinite, with a positive diagonal. Where x is not unique, W x still is. Nothing if there
/// is no solution.
std::optional<Vector> solve_complementarity(Matrix W, Vector b);

}  // namespace appell::numerics
