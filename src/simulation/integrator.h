// What all runs of a compiled model share: its guards, its limiters and its scale of errors, compiled once.
#pragma once

#include "runtime/limits.h"
#include "runtime/sparse_rates.h"
#include "simulation/contact_guard.h"
#include "simulation/error_scale.h"
#include "simulation/events.h"
#include "simulation/jumps.h"
#include "simulation/switches.h"

namespace appell::simulation {

/// It stays good when the compiled model's parameters vary and it restarts. It serves one run at a time.
struct Integrator {
  /// `watched` is what a step may not skip, besides the motion.
  explicit Integrator(CompiledModel& compiled, const Exprs& watched = {});
  /// For a copy of the other's compiled model. It compiles nothing.
  Integrator(const Integrator& other, CompiledModel& compiled);

  [[nodiscard]] double longest_step(double until) const;

  CompiledModel& compiled;
  Events events;
  ContactGuard contacts;
  JumpGuard jumps;
  Limits limits, assumptions;
  Arguments arguments;
  ErrorScale scale;
  SwitchFinder switches;
  SparseRates sparse_rates;  ///< last, since the others may add branches
};

}  // namespace appell::simulation
