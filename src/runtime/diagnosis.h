// Says in the model's own terms why a computation failed. Each looks at the workspace's present values.
#pragma once

#include "runtime/dynamics.h"

namespace appell::runtime {

/// Throws if one of the model's functions has no finite value, naming it and its line. `when` is as "at t = 1".
void throw_if_undefined(mechanics::System& system, Workspace& workspace, const std::string& when, Error::Kind kind);

/// Throws if the last solve had no unique solution, or broke a constraint; naming the coordinates or constraints.
void throw_if_unsolved(mechanics::System& system, const mechanics::Residual& residual, Workspace& workspace,
                       Dynamics& dynamics, const std::string& when, Error::Kind kind);

/// Throws if the servos' inputs are not decided at the start; `solved` tells whether the dynamics found any.
void throw_if_unsteered_at_start(mechanics::System& system, const mechanics::Residual& residual, Workspace& workspace,
                                 bool solved);

/// Throws if a run can go no further than `t` because the servos' inputs have lost their hold.
void throw_if_unsteered(const mechanics::System& system, const Dynamics& dynamics, double t);

/// The outputs, or their components, that change with the multipliers that redundant rows leave open.
std::vector<std::string> indeterminate_outputs(mechanics::System& system, Workspace& workspace, Dynamics& dynamics);

/// Where in the model a branch comes from.
const model::Quantity& switch_of(const Branch& branch, mechanics::System& system, Workspace& workspace);

}  // namespace appell::runtime
