// Coordinates that turn singular, as Euler's angles do in gimbal lock: their rates soar while the mass hardly moves.
#pragma once

#include "runtime/compiled_model.h"

namespace appell::simulation {

using namespace runtime;

struct SingularCoordinates {
  text::Span span;
  std::string cause, cure;
};

/// Found where the fastest velocity alone would carry 10⁸ times the kinetic energy that the whole motion has.
std::optional<SingularCoordinates> singular_coordinates(CompiledModel& compiled, double t, const Vector& y);

}  // namespace appell::simulation
