// Which of the points that rest in contact open, stick or slide: the complementarity problem of the accelerations.
#pragma once

#include "runtime/dynamics.h"

namespace appell::runtime {

/// A touch that is given as stuck has no slip, and may start to. Leaves the dynamics with those that act, and solved at
/// the workspace's present values. Returns false if no forces obey the laws.
bool choose_states(Dynamics& dynamics, Workspace& workspace, std::vector<Touch> resting);

/// Whether the last solution drives a point that does not act into its obstacle, and how hard.
double pull_on(Dynamics& dynamics, int point);

/// Whether a rim lies flat, and where its first point then is.
void lay_rim(Workspace& workspace, const model::Contact::Rim& rim, const std::optional<std::array<double, 2>>& aim);

}  // namespace appell::runtime
