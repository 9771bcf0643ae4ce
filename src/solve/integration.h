// A run: error control, projection, restarts at switches, and the change to an implicit method and back.
#pragma once

#include "solve/machine.h"

namespace appell::solve {

struct Schedule {
  double until = 0, every = 0, tolerance = 1e-6;
  /// Takes the state at each time of output.
  std::function<void(double t, const Vector& y)> row;
  /// Called often, with the time reached. The run ends early if it returns false.
  std::function<bool(double t)> proceed;
  model::Notify notify;
};

struct Tally {
  long steps = 0, rejected = 0, implicit_steps = 0, switches = 0;
  bool finished = true;
};

/// Throws if the motion cannot be followed, and says why.
Tally integrate(Machine& machine, const Schedule& schedule);

}  // namespace appell::solve
