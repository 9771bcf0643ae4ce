#pragma once

#include <functional>

#include "tape/tape.h"

namespace appell::tape {

/// The tape that computes the results. `place` says where among the arguments a symbol's value is.
///
/// Constants are folded, sines and cosines are taken together, and a product with one use is fused into its sum.
/// The rest keeps the graph's order of creation.
Tape lower(const algebra::Exprs& results, const std::function<int(algebra::Expr)>& place);

}  // namespace appell::tape
