// `--for` and `--require`, and the `--at` of commands that work at the initial state.
#pragma once

#include "api/data.h"

namespace appell {

// The model's graph must be current.
algebra::Exprs unknown_symbols(Model::Data& data, const std::vector<std::string>& names);
/// The model's own values where it has them, and else 1.
numerics::Vector first_guesses(Model::Data& data, const std::vector<std::string>& names);

/// The model read again with these settings and the requirements, and with the unknowns as its varied parameters.
std::unique_ptr<Model::Data> with_goal(const Model::Data& data, const Goal& goal);

/// The same, with its contacts held as they are at the equilibrium for these values of the unknowns.
std::unique_ptr<Model::Data> resting_with_goal(const Model::Data& data, const Goal& goal,
                                               const std::vector<std::string>& solved_for,
                                               const numerics::Vector& varied);

/// The parts of `--at`: those that give an initial value, as settings; and the others, as its text.
std::pair<std::vector<std::string>, std::string> split_values(Model::Data& data, const std::string& at);

}  // namespace appell
