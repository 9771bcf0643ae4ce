#pragma once

#include "mechanics/system.h"

namespace appell::mechanics {

/// Checks the numbers of a system built for computing: masses, inertias and rotations.
void validate(System& system, const model::Notify& notify);

}  // namespace appell::mechanics
