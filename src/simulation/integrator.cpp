#include "simulation/integrator.h"

#include "numerics/step_control.h"

namespace appell::simulation {
namespace {

/// Events that read what only a solve gives are found by samples.
Exprs with_sampled_events(Exprs watched, const Events& events, const Program& program) {
  for (const Expr when : events.conditions()) {
    if (program.reads_unknowns(when)) watched.push_back(when);
  }
  return watched;
}

}  // namespace

Integrator::Integrator(Machine& machine, const Exprs& watched)
    : machine(machine),
      events(machine),
      jumps(machine),
      limits(machine.system, machine.program),
      arguments(machine, with_sampled_events(watched, events, machine.program)),
      scale(machine, arguments),
      switches(machine.program) {}

double Integrator::longest_step(double until) const {
  constexpr double blind_share = 0.002;  // where some argument cannot be watched
  return until * (arguments.are_complete() ? longest_step_share : blind_share);
}

}  // namespace appell::simulation
