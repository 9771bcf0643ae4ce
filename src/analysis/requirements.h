// Finds the parameters at which what `eval` gives meets the model's requirements.
#pragma once

#include "runtime/compiled_model.h"

namespace appell::analysis {

/// The unknowns are the system's varied parameters, which have these names. Returns their values, locally nearest to
/// the guesses. Throws if there are none, or if the requirements leave some of them open.
numerics::Vector meet_requirements(mechanics::System& system, const mechanics::Method* method,
                                   runtime::Compilation compilation, const std::vector<std::string>& names,
                                   const numerics::Vector& guesses);

}  // namespace appell::analysis
