// Compares the methods' equations with each other, value by value.
#pragma once

#include "mechanics/methods/method.h"
#include "mechanics/structure.h"

namespace appell::mechanics {

/// The names of the methods whose equations differ from the majority's at some state: as a solver takes them, for
/// every velocity, or as `derive` prints them, in independent speeds. Accelerations and multipliers are arbitrary, so
/// even a change of the overall sign shows. "recursive" names the default dynamics, and "elimination" the basis.
std::vector<std::string> disagreeing(System& system, std::span<const Method> methods, const States& states);

/// Whether the methods that eliminate the constraints, and the search for integrals, would take too long.
bool is_large(const System& system);

}  // namespace appell::mechanics
