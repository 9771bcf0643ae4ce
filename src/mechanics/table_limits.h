// How far the motion may carry a table that the loads read.
#pragma once

#include "mechanics/system.h"

namespace appell::mechanics {

/// One limit for each open end of a table that a load or an ode reads at an argument that moves with the state. A
/// lookup within an `if` counts only while its branch is taken. `with_inputs` writes out the inputs.
std::vector<model::Limit> table_limits(System& system, const std::function<Expr(Expr)>& with_inputs);

}  // namespace appell::mechanics
