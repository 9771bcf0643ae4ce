#pragma once

#include "mechanics/system.h"

namespace appell::mechanics {

/// Checks the numbers of a system built for computing: masses, inertias and rotations.
/// `parameters` are the values of those that are varied.
void validate(System& system, const text::Notify& notify, const std::vector<double>& parameters = {});

}  // namespace appell::mechanics
