#include "simulation/energy_watch.h"

#include <fmt/core.h>

#include <cmath>

#include "mechanics/energy.h"

namespace appell::simulation {

EnergyWatch::EnergyWatch(CompiledModel& compiled) : workspace_(compiled.workspace) {
  mechanics::System& system = compiled.system;
  if (mechanics::conserves_energy(system))
    energies_ = workspace_.compile_lazily({system.kinetic_energy(), system.potential_energy()});
}

void EnergyWatch::look(double t, const Vector& y, const text::Notify& notify) {
  // The drift counts beside the greatest kinetic energy, since a potential's zero is a matter of choice.
  constexpr double allowed_drift = 0.01, rounding = 1e-10;
  if (!energies_.is_built()) return;
  workspace_.load(t, y);
  const double* energy = energies_(workspace_.values.data());
  const double T = energy[0], V = energy[1];
  if (!first_) first_ = T + V;
  greatest_kinetic_ = std::max(greatest_kinetic_, T);
  if (greatest_kinetic_ == 0 ||
      !(std::abs(T + V - *first_) > allowed_drift * greatest_kinetic_ + rounding * std::abs(V)))
    return;
  notify(
      fmt::format("warning: this model conserves its energy, but the run has lost or gained over 1% of it {}. Give a "
                  "tighter --tol or a shorter --step, or neither",
                  workspace_.when(t)));
  energies_ = {};
}

}  // namespace appell::simulation
