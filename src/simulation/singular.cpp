#include "simulation/singular.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace appell::simulation {

std::optional<SingularCoordinates> singular_coordinates(CompiledModel& compiled, double t, const Vector& y) {
  using namespace algebra;
  // The fastest rate alone would have so many times the energy of all; those within this share of it are named too.
  constexpr double cancelling = 1e8, as_fast = 0.01;
  const Exprs& velocities = compiled.system.velocities;
  if (velocities.size() < 2) return std::nullopt;
  compiled.workspace.load(t, y);
  const Values state = compiled.workspace.reader();
  const auto speed = [&](Expr v) { return std::abs(state(v)); };
  const Expr fastest = *std::ranges::max_element(velocities, {}, speed);
  const Expr energy = compiled.workspace.with_inputs(compiled.system.kinetic_energy());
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
      compiled.system.model.declarations.at(fastest),
      fmt::format("{} turn singular {}: their rates soar, and cancel", text::listed(names), compiled.workspace.when(t)),
      "if two axes of rotation line up here (gimbal lock), use an attitude; else choose other coordinates"};
}

}  // namespace appell::simulation
