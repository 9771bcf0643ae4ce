// With no tolerance given, a sweep makes each run at tighter and tighter ones, until two in a row end alike.
#pragma once

#include "sweep/job.h"

namespace appell::sweep {

constexpr double first_tolerance = 1e-6;

/// After a pass that reached its end. Returns whether another is needed, and then gives the job its tolerance.
bool refine(Job& job);

}  // namespace appell::sweep
