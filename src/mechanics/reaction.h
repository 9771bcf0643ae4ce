#pragma once

#include "mechanics/system.h"

namespace appell::mechanics {

/// The force, and the torque about the frame's origin, that its joint puts on it; in world axes. By release: the frame
/// gets six more freedoms, and the reaction is the load that keeps them still. It reads accelerations and multipliers.
Spatial joint_reaction(const System& system, int frame);

}  // namespace appell::mechanics
