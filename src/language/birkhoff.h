// A Lagrangian that is linear in the rates of all coordinates gives equations of the first order (Santilli 1983).
#pragma once

#include "model/model.h"

namespace appell::language {

/// If the model is such a Birkhoff system, makes its coordinates states, with those equations solved for their odes.
void settle_birkhoff_system(model::Model& model);

}  // namespace appell::language
