// What one equilibrium and a curve of them share. The model's graph must be current.
#pragma once

#include "api/data.h"

namespace appell {

/// Throws if the values that were solved for leave the model unsound, as a negative mass does.
void validate_solved(Model::Data& data, const numerics::Vector& varied);

/// The unknowns, which are the system's first parameters, and then its own readings with every rate 0.
std::vector<runtime::Reading> readings_at_rest(mechanics::System& system, const std::vector<std::string>& unknowns,
                                               bool with_accelerations);

}  // namespace appell
