#pragma once

#include "runtime/compiled_model.h"

namespace appell::simulation {

using namespace runtime;

/// For a run whose steps of length h are very many: if a flexible body's vibration keeps them that short, says which.
/// Error control must follow a mode once it is excited, and we add no damping of our own.
void note_ringing(const CompiledModel& compiled, const Vector& rates, double h, const text::Notify& notify);

}  // namespace appell::simulation
