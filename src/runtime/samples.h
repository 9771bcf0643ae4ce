// States that satisfy the constraints, as values for symbolic work: choosing pivots, judging rank, comparing methods.
#pragma once

#include "runtime/workspace.h"

namespace appell::runtime {

class Sampler {
 public:
  /// `numeric` is the system built for computing. The values include those of its parameters.
  explicit Sampler(mechanics::System& numeric);

  /// The initial state, before any blow. Throws if it cannot be assembled.
  algebra::Values assembled();
  /// The same; or nothing.
  std::optional<algebra::Values> initial();
  /// A repeatable random state, with nothing held. Throws if the constraints cannot be met.
  algebra::Values random(int seed);

 private:
  algebra::Values snapshot(int seed);

  mechanics::System& system_;
  mechanics::Residual residual_;
  Workspace workspace_;
};

/// The greatest rank, among the states, of the constraints' rows up to an order.
int rank_up_to(int order, const mechanics::System& system, const std::vector<algebra::Values>& states);

}  // namespace appell::runtime
