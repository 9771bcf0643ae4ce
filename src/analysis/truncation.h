// How far a mode's frequency is off, because flexible bodies have only so many shapes.
//
// A mode of frequency ω loads each body with its inertia, and with its steady tension. The shapes that were left out
// would yield to that load, and to second order lower ω² by  Σ mass a² / ((ωτ)² (a − (ωτ)² b))  over the mode's own
// ẋᵀMẋ. Here a and b are the strain energy and the mass of their static response (model/flexible.h), and τ is their
// unit of time. Above their own frequency, where a < (ωτ)² b, all the strain energy that the mode puts into the body is
// in doubt.
#pragma once

#include "analysis/linearization.h"
#include "appell/results.h"

namespace appell::analysis {

/// Takes out the modes whose frequencies may be off by more than 1%, and says so.
void keep_accurate_modes(std::vector<Mode>& modes, CompiledModel& compiled, const LinearModel& linear,
                         const text::Notify& notify);

}  // namespace appell::analysis
