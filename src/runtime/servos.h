// Gives a system its servos' equations, and checks what they ask at sample states.
#pragma once

#include "mechanics/system.h"

namespace appell::runtime {

/// Fills `system.servos`, once. Throws if the inputs can nowhere steer their programmes, or if an Erugin function does
/// not vanish on the programme. Parameters are judged at their values.
void settle_servos(mechanics::System& system);

}  // namespace appell::runtime
