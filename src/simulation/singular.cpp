#include "simulation/singular.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace appell::simulation {

std::optional<SingularCoordinates> singular_coordinates(Machine& machine, double t, const Vector& y) {
  using namespace algebra;
  // The fastest rate alone would have so many times the energy of all; those within this share of it are named too.
  constexpr double cancelling = 1e8, as_fast = 0.01;
  const Exprs& velocities = machine.system.velocities;
  if (velocities.size() < 2) return std::nullopt;
  machine.program.load(t, y);
  const Values state = machine.program.reader();
  const auto speed = [&](Expr v) { return std::abs(state(v)); };
  const Expr fastest = *std::ranges::max_element(velocities, {}, speed);
  const Expr energy = machine.program.with_inputs(machine.system.kinetic_energy());
  const auto energy_with = [&](Expr moving) {
    return Evaluator([&](Expr symbol) {
      return symbol != moving && symbol.symbol().tier == Tier::velocity ? 0 : state(symbol);
    })(energy);
  };
  if (!(energy_with(fastest) - energy_with(0) > cancelling * std::abs(Evaluator(state)(energy)))) return std::nullopt;

  std::vector<std::string> names;
  for (const Expr v : velocities) {
    if (speed(v) > as_fast * speed(fastest)) names.push_back(v.symbol().name);
  }
  return SingularCoordinates{
      machine.system.model.declarations.at(fastest),
      fmt::format("{} turn singular {}: their rates soar, and cancel", text::listed(names), machine.program.when(t)),
      "if two axes of rotation line up here (gimbal lock), use an attitude; else choose other coordinates"};
}

}  // namespace appell::simulation
