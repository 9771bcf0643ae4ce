#include "simulation/integrator.h"

#include "numerics/step_control.h"

namespace appell::simulation {
namespace {

/// Events that read what only a solve gives are found by samples, and so is the end of a contact.
Exprs with_sampled(Exprs watched, const Events& events, CompiledModel& compiled) {
  const Workspace& workspace = compiled.workspace;
  algebra::append(watched, compiled.dynamics.contacts().rows.watched);
  for (const Expr when : events.conditions()) {
    if (workspace.reads_unknowns(when)) watched.push_back(when);
  }
  return watched;
}

}  // namespace

Integrator::Integrator(CompiledModel& compiled, const Exprs& watched)
    : compiled(compiled),
      events(compiled),
      contacts(compiled),
      jumps(compiled),
      limits(compiled.system, compiled.workspace),
      assumptions(compiled.system, compiled.workspace, Limits::Of::assumptions),
      arguments(compiled, with_sampled(watched, events, compiled)),
      scale(compiled, arguments),
      switches(compiled.workspace),
      sparse_rates(compiled) {
  compiled.write_out();
}

Integrator::Integrator(const Integrator& other, CompiledModel& compiled)
    : compiled(compiled),
      events(other.events),
      contacts(other.contacts),
      jumps(other.jumps),
      limits(other.limits),
      assumptions(other.assumptions),
      arguments(other.arguments),
      scale(other.scale),
      switches(other.switches),
      sparse_rates(other.sparse_rates) {
  sparse_rates.attach(compiled);
  events.attach(compiled);
  contacts.attach(compiled);
  jumps.attach(compiled);
  limits.attach(compiled.workspace);
  assumptions.attach(compiled.workspace);
  arguments.attach(compiled.workspace);
  scale.attach(compiled, arguments);
  switches.attach(compiled.workspace);
}

double Integrator::longest_step(double until) const {
  constexpr double blind_share = 0.002;  // where some argument cannot be watched
  return until * (arguments.are_complete() ? longest_step_share : blind_share);
}

}  // namespace appell::simulation
