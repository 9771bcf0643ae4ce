#include "solve/jumps.h"

#include <fmt/core.h>

#include <cmath>

#include "solve/diagnosis.h"

namespace appell::solve {

using namespace algebra;

JumpGuard::JumpGuard(Machine& machine) : machine_(machine) {
  mechanics::System& system = machine.system;
  const auto watch = [&](Expr value, const std::string& what, bool is_potential = false) {
    if (value.reads(tiers(Tier::branch))) watched_.push_back({machine.program.prepared(value), what, is_potential});
  };
  for (const mechanics::MassElement& element : system.elements) {
    for (const Expr part : system.centre(element)) watch(part, fmt::format("the position of '{}'", element.name));
  }
  if (const Expr T = system.kinetic_energy(); T.reads(tiers(Tier::branch))) {
    const Exprs momenta = gradient(T, system.velocities);
    for (int j = 0; j < isize(momenta); ++j) watch(momenta[j], "the momentum of " + system.velocities[j].symbol().name);
  }
  for (const mechanics::Level& level : machine.residual.levels) {
    for (int i = 0; i < isize(level.residuals); ++i) watch(level.residuals[i], level.origins[i].what);
  }
  watch(system.potential, "the potential energy", true);
}

void JumpGuard::cross(int branch, const std::string& when, double tolerance, const model::Notify& notify) {
  Program& program = machine_.program;
  Evaluator before(program.reader()), after(program.reader());
  for (const Watched& each : watched_) before.magnitude(each.value);
  program.follow_branches();
  for (Watched& each : watched_) {
    const double size = 1 + std::max(before.magnitude(each.value), after.magnitude(each.value));
    if (!(std::abs(after(each.value) - before(each.value)) > std::max(tolerance, 1e-9) * size)) continue;
    // A potential that time or a controller switches is simply another potential from then on.
    if (each.is_potential && !program.branches()[branch].gap.reads(tiers(Tier::position))) continue;
    const model::Quantity& culprit = switch_of(program.branches()[branch], machine_.system, program);
    const std::string cause = fmt::format("this '{}' makes {} jump {}", culprit.name, each.what, when);
    const model::Sources& sources = machine_.system.model.sources;
    if (!each.is_potential) {
      throw sources.error(culprit.span, cause + ", which takes an impact",
                          "round the corner off, so that positions and their slopes are continuous; under a constraint "
                          "of order 3, their curvatures too",
                          Error::Kind::computation);
    }
    notify(sources.warning(
        culprit.span, cause + ". A step exerts no force here, so energy is not conserved: smooth it, as with tanh"));
    each.value = 0;
  }
}

}  // namespace appell::solve
