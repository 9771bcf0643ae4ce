// Solves x = f(x) by Broyden's method, which starts as the plain iteration does and needs no derivative.
#pragma once

#include <functional>

#include "numerics/linear.h"

namespace appell::numerics {

/// `map` replaces x by f(x), and returns whether it can. Its last call is the one at the solution. Returns whether
/// there is one.
bool find_fixed_point(Vector x, const std::function<bool(Vector&)>& map);

}  // namespace appell::numerics
