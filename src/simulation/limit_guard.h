// Finds where the motion first passes one of the model's limits.
#pragma once

#include "runtime/limits.h"
#include "simulation/ranges.h"

namespace appell::simulation {

/// Within a step, up to `end`.
std::optional<double> first_excess(Limits& limits, Workspace& workspace, const DenseOutput& dense, double end);

}  // namespace appell::simulation
