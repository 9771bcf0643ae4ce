// The least moves, in kinetic energy, that put the workspace's state back onto the contacts that act.
#pragma once

#include <functional>

#include "runtime/dynamics.h"

namespace appell::runtime {

/// Closes their gaps to the rounding of each point's size.
void hold_gaps(Dynamics& dynamics, const Workspace& workspace, const std::function<double(int)>& size_of);
/// Stops their gaps and the slips of those that stick. The `aimed` points keep only the slip along their direction.
void hold_rates(Dynamics& dynamics, Workspace& workspace, const std::vector<Touch>& touches,
                const std::vector<int>& aimed = {});

}  // namespace appell::runtime
