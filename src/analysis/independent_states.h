// The choice of the variables that describe a small change of a constrained state.
#pragma once

#include "mechanics/variational.h"
#include "runtime/workspace.h"

namespace appell::analysis {

using namespace runtime;

struct IndependentStates {
  std::vector<int> rows;         ///< the independent ones of `Variational::level_changes`
  std::vector<int> independent;  ///< of `Variational::variables`, in their order
};

/// At the workspace's present state. `constraints` and `changes` are the matrices in dy of the levels and of the
/// variables, and `units` those of y.
///
/// Among the variables that are far from dependent it prefers declared speeds; then velocities that are `steady`, since
/// only in those has a steady motion constant coefficients; then the rates of the chosen coordinates; then held values.
IndependentStates choose_independent_states(const mechanics::Residual& residual,
                                            const mechanics::Variational& variational, Workspace& workspace,
                                            const Matrix& constraints, const Matrix& changes, const Vector& units,
                                            const std::vector<bool>& steady);

}  // namespace appell::analysis
