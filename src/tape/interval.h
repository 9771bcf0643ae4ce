// Runs a tape on ranges, to show that a function has no root somewhere.
#pragma once

#include "tape/tape.h"

namespace appell::tape {

struct Interval {
  double low = 0, high = 0;
};

/// Bounds each result for all arguments within the given ranges, rounding included. A range over which a function is
/// undefined gives NaN bounds. Only an integral's bounds are an estimate. `cells` is workspace.
void enclose(const Tape& tape, const std::vector<Interval>& arguments, std::vector<Interval>& results,
             std::vector<Interval>& cells);

}  // namespace appell::tape
