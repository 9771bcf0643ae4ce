// A whole step of the pair of order 8 as one tape: its stages, the projection, the error, the arguments that it must
// resolve, and the dense output. So lanes do all of a step's arithmetic, and no C++ needs their instructions.
#pragma once

#include "simulation/error_scale.h"
#include "sweep/equations.h"

namespace appell::sweep {

struct LaneStep {
  /// The first results. Then come, a number for each of the state's, what the next step starts from: the state, its
  /// rates, and its recent and peak sizes. Any rows of the dense output are last.
  enum Result {
    error,   ///< in tolerances; or above that, as much as makes a step too long for its arguments shrink to fit
    ideal,   ///< the factor that would make it 1
    margin,  ///< the least of the equations' margins
    state,
  };
  static constexpr int carried_parts = 4, dense_rows = 7;

  LaneStep(runtime::CompiledModel& compiled, const Equations& equations, const simulation::Arguments& arguments,
           bool with_dense_output);

  /// Its arguments are the workspace's values, among which these are new. All but two are the first of several.
  int h, tolerance, rates, recent, peak, start, floor;
  tape::Tape tape;
};

}  // namespace appell::sweep
