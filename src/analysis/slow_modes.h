// The slowest modes of a large model, about a compiled model's start. It never forms the matrix A.
#pragma once

#include "appell/results.h"
#include "runtime/compiled_model.h"

namespace appell::analysis {

struct SlowModes {
  std::vector<Mode> modes;  ///< their shapes are in the whole state, dependent variables included
  bool steady = true;       ///< it is at rest, in balance, and time changes nothing
};

/// Whether this way takes the model, and pays.
bool suits_slow_modes(const runtime::CompiledModel& compiled);
/// A natural change of each number of the state. Time has the model's unit.
numerics::Vector state_units(runtime::CompiledModel& compiled);
/// Nothing, if this way fails and the whole linear model is within reach.
std::optional<SlowModes> slow_modes(runtime::CompiledModel& compiled, int count);

}  // namespace appell::analysis
