// States that satisfy the constraints, as values for symbolic work: choosing pivots, judging rank, comparing methods.
#pragma once

#include "solve/program.h"

namespace appell::solve {

class Sampler {
 public:
  /// `numeric` is the system built for computing. The values include those of its parameters.
  explicit Sampler(mechanics::System& numeric);

  /// The initial state; nothing if it cannot be assembled.
  std::optional<algebra::Values> initial();
  /// A repeatable random state, with nothing held. Throws if the constraints cannot be met.
  algebra::Values random(int seed);

 private:
  algebra::Values snapshot(int seed);

  mechanics::System& system_;
  mechanics::Residual residual_;
  Program program_;
};

}  // namespace appell::solve
