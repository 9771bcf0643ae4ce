#include "simulation/jumps.h"

#include <fmt/core.h>

#include <cmath>

#include "runtime/diagnosis.h"

namespace appell::simulation {

using namespace algebra;

JumpGuard::JumpGuard(CompiledModel& compiled) : compiled_(&compiled) {
  mechanics::System& system = compiled.system;
  if (system.model.switches.empty()) return;
  const auto watch = [&](Expr value, const std::string& what, bool is_potential = false) {
    const Expr held = compiled.workspace.prepared(value);
    if (held.reads(tiers(Tier::datum))) watched_.push_back({held, what, is_potential});
  };
  for (const mechanics::MassElement& element : system.elements) {
    for (const Expr part : system.centre(element)) watch(part, fmt::format("the position of '{}'", element.name));
  }
  if (const Expr T = system.kinetic_energy(); compiled.workspace.prepared(T).reads(tiers(Tier::datum))) {
    const Exprs momenta = gradient(T, system.velocities);
    for (int j = 0; j < isize(momenta); ++j) watch(momenta[j], "the momentum of " + system.velocities[j].symbol().name);
  }
  for (const mechanics::Level& level : compiled.residual.levels) {
    for (int i = 0; i < isize(level.residuals); ++i) watch(level.residuals[i], level.origins[i].what);
  }
  watch(system.potential, "the potential energy", true);
}

void JumpGuard::cross(int branch, const DenseOutput& step, double t, double tolerance, const text::Notify& notify) {
  // A jump counts beside the value's terms, and beside how it changes in a step or in a share of the time so far.
  constexpr double least_jump = 1e-6, time_share = 1e-3;
  Workspace& workspace = compiled_->workspace;
  if (watched_.empty()) return workspace.follow_branches();
  const Vector here = workspace.values;
  const auto change_near = [&](Evaluator& at_switch, Vector& sizes) {
    const double reach = std::max(step.h, time_share * t);
    Vector y = workspace.state();
    for (int i = 0; i < isize(y); ++i) y[i] += reach / step.h * step.F(0, i);
    for (const Watched& each : watched_) at_switch.magnitude(each.value);
    workspace.load(t + reach, y);
    Evaluator later(workspace.reader());
    for (int i = 0; i < isize(sizes); ++i) {
      const Expr value = watched_[i].value;
      sizes[i] = std::fmax(std::fmax(sizes[i], at_switch.magnitude(value)), std::abs(later(value) - at_switch(value)));
    }
    std::copy_n(here.begin(), 1 + y.size(), workspace.values.begin());
  };
  Evaluator before(workspace.reader()), after(workspace.reader());
  Vector sizes(watched_.size());
  change_near(before, sizes);
  workspace.follow_branches();
  change_near(after, sizes);
  for (int i = 0; i < isize(sizes); ++i) {
    Watched& each = watched_[i];
    if (!(std::abs(after(each.value) - before(each.value)) > std::max(tolerance, least_jump) * sizes[i])) continue;
    // A potential that time or a controller switches is simply another potential from then on.
    if (each.is_potential && !workspace.branches()[branch].gap.reads(tiers(Tier::position))) continue;
    const model::Quantity& culprit = switch_of(workspace.branches()[branch], compiled_->system, workspace);
    const std::string cause = fmt::format("this '{}' makes {} jump {}", culprit.name, each.what, workspace.when(t));
    const text::Sources& sources = compiled_->system.model.sources;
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

}  // namespace appell::simulation
