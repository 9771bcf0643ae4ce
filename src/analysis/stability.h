// Modes, and the verdict on an equilibrium. A verdict is given only where the linear model proves it.
#pragma once

#include "analysis/equilibrium.h"
#include "analysis/linearization.h"

namespace appell::analysis {

/// Of the eigenvalues that are not 0. The first states are `coordinates`.
std::vector<Mode> modes_of(const LinearModel& linear, int coordinates);

/// Of the equilibrium that `statics` has found: by the eigenvalues, where the model has the mass for them.
Stability stability_of(mechanics::System& system, Statics& statics, const text::Notify& notify);

}  // namespace appell::analysis
