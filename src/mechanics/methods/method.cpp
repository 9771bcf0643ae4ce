#include "mechanics/methods/method.h"

#include <fmt/core.h>

#include <algorithm>

#include "mechanics/transforms/transform.h"

namespace appell::mechanics {

std::span<const Method> all_methods() {
  using Variables = Method::Variables;
  static constexpr std::array<Method, 7> methods = {{
      {"pseudo-linear", "The pseudo-linear form", Variables::velocities, pseudo_linear},
      {"lagrange", "Lagrange's equations", Variables::speeds, lagrange},
      {"multipliers", "Lagrange's equations of the first kind", Variables::velocities, multipliers},
      {"dalembert", "The general equation of dynamics", Variables::independent, dalembert},
      {"kane", "Kane's equations", Variables::independent, kane},
      {"maggi", "Maggi's equations", Variables::independent, maggi},
      {"appell", "The Gibbs-Appell equations", Variables::independent, gibbs_appell},
  }};
  return methods;
}

const Method& method_named(const std::string& name) {
  std::vector<std::string> known;
  for (const Method& method : all_methods()) {
    if (method.name == name) return method;
    known.emplace_back(method.name);
  }
  if (transform_named(name) != nullptr)
    throw Error(fmt::format("the method '{}' is for 'derive' alone", name), "numbers come from " + text::listed(known));
  for (const Transform& transform : all_transforms()) known.emplace_back(transform.name);
  throw Error(fmt::format("there is no method '{}'", name),
              text::suggestion(name, known, "the methods are " + text::listed(known)));
}

const Method& most_readable(const System& system) {
  // Forces that a load reads, or that are a contact's, stay in sight.
  const auto is_contact = [](const Row& row) { return model::role_of(row.multiplier) == model::Role::contact; };
  if (std::ranges::any_of(system.rows, is_contact) ||
      std::ranges::any_of(system.model.servos, [](const model::Servo& servo) { return servo.effort.has_value(); }))
    return method_named("lagrange");
  const bool nonlinear =
      std::any_of(system.rows.begin(), system.rows.end(), [](const Row& row) { return !row.linear; });
  if (nonlinear || system.order() > 1) return method_named("maggi");
  return method_named(system.order() == 1 || !system.speeds.empty() ? "kane" : "lagrange");
}

}  // namespace appell::mechanics
