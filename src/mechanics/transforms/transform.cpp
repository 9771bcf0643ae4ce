#include "mechanics/transforms/transform.h"

#include <cmath>

#include "mechanics/recursive.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

/// A transform solves linear equations in symbols, which takes the cube of their number.
constexpr int most_verified_velocities = 16;

Exprs misses_of(const Transformed& form, const Exprs& balance) {
  Exprs misses = form.equations;
  for (int i = 0; i < isize(form.weights); ++i) misses[i] -= dot(form.weights[i], balance);
  for (const auto& [rate, value] : form.kinematics) misses.push_back(value - rate);
  return each(Rewriter(form.meanings), misses);
}

}  // namespace

std::span<const Transform> all_transforms() {
  static constexpr std::array<Transform, 4> transforms = {{
      {"hamilton", "Hamilton's equations", hamilton},
      {"routh", "Routh's equations", routh},
      {"birkhoff", "Birkhoff's equations", birkhoff},
      {"free-body", "The bodies cut free, with equations", free_body},
  }};
  return transforms;
}

const Transform* transform_named(const std::string& name) {
  const auto found = std::ranges::find(all_transforms(), name, &Transform::name);
  return found == all_transforms().end() ? nullptr : &*found;
}

Verified verify(System& system, std::span<const Transform> transforms, const States& states) {
  Verified verified;
  if (std::max(isize(system.velocities), isize(system.elements)) > most_verified_velocities) return verified;
  Exprs balance = Recursion(system).balance();
  std::ranges::transform(balance, system.constraint_terms(), balance.begin(), std::plus<>());
  for (const Transform& transform : transforms) {
    Exprs misses;
    try {
      WorkedSteps unwanted;
      misses = misses_of(transform.derive(system, {states, {}}, unwanted), balance);
    } catch (const Error&) {
      continue;  // it does not take this model
    }
    const auto holds = [&](const Values& state) {
      Probe probe(state);
      return std::ranges::all_of(misses, [&](Expr miss) { return std::abs(probe(miss)) <= probe.noise(miss); });
    };
    verified.names.emplace_back(transform.name);
    if (!std::ranges::all_of(states, holds)) verified.disagreeing.emplace_back(transform.name);
  }
  return verified;
}

}  // namespace appell::mechanics
