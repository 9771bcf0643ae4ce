// The instants at which a run is asked for its rows.
#pragma once

#include "appell/appell.h"

namespace appell {

/// If the options give instants: the same with each instant once, and with the last as `until`. Throws if they do not
/// lead away from 0.
SimulateOptions with_end(SimulateOptions options);

}  // namespace appell
