// Idle spins: a link that can turn about one axis of its own with no inertia, no load and no constraint, as a slender
// rod between two ball joints does.
//
// Nothing decides such a spin, and no mass moves otherwise for it. It is held by a torque K α, in which α is the link's
// angular acceleration and K an inertia about that axis alone. No other load meets this torque, so it comes out as 0:
// the link keeps its rate of spin, as a thin rod would.
#pragma once

#include "mechanics/system.h"

namespace appell::mechanics {

struct IdleSpin {
  int frame = 0;
  Mat3 K;  ///< in the frame's axes
};

/// Those that are idle at every state, and for every value of the parameters that are symbols.
std::vector<IdleSpin> idle_spins(System& system);

/// The generalized forces of the holding torques, which are affine in the accelerations.
Exprs holding_forces(System& system, const std::vector<IdleSpin>& spins);

}  // namespace appell::mechanics
