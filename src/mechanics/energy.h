#pragma once

#include "mechanics/system.h"

namespace appell::mechanics {

/// Whether T + V is conserved, as the model's form alone proves: nothing reads the time, every load has a potential, no
/// constraint does work and nothing bounces. It is quick, and may say no of a model that does conserve it.
bool conserves_energy(System& system);

}  // namespace appell::mechanics
