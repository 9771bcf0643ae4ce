// What the joints carry, by one inward pass of Newton's and Euler's laws (Featherstone 2008, chapter 5).
//
// A joint carries what the mass on its frame resists with, and what the joints of its children carry. A frame that a
// load, a potential, a constraint or another frame reads is acted on from outside too. Its joint is released: it gets
// six more freedoms, and its reaction is the load that keeps them still. All such joints are released together.
#pragma once

#include "mechanics/system.h"

namespace appell::mechanics {

/// For each frame: the force, and the torque about its origin, that its joint puts on it; in world axes. They read
/// accelerations and multipliers.
std::vector<Spatial> joint_reactions(System& system);

}  // namespace appell::mechanics
