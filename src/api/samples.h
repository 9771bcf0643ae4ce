// States in numbers, at which formulas choose their pivots and their branches.
#pragma once

#include "api/data.h"
#include "mechanics/basis.h"
#include "mechanics/structure.h"

namespace appell {

/// A repeatable random state on the constraints. Invented lengths need not close a loop, and then it is any state.
algebra::Values nearby_state(Model::Data& data, int seed = 1);
/// Several such.
mechanics::States nearby_states(Model::Data& data);
/// Before any blow. Throws as `eval` does.
algebra::Values assembled_state(Model::Data& data);

/// By pivoting at the initial state; or at a state nearby, where the initial one is singular or cannot be assembled.
mechanics::Basis basis_at_start(Model::Data& data, const algebra::Exprs& wanted, bool constrained);

/// The velocities of the coordinates or attitudes that an option names.
algebra::Exprs velocities_named(const model::Model& model, const std::vector<std::string>& names,
                                const std::string& option);

}  // namespace appell
