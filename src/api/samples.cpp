#include "api/samples.h"

#include <fmt/core.h>

#include "mechanics/worked_steps.h"
#include "runtime/samples.h"

namespace appell {

using namespace algebra;
using mechanics::Basis;

Values nearby_state(Model::Data& data, int seed) {
  try {
    return runtime::Sampler(data.sampled()).random(seed);
  } catch (const Error&) {
    if (!data.sampled().resolution.invent_values) throw;
    return generic_values(seed);
  }
}

mechanics::States nearby_states(Model::Data& data) {
  return {nearby_state(data, 1), nearby_state(data, 2), nearby_state(data, 3)};
}

Values assembled_state(Model::Data& data) { return runtime::Sampler(data.sampled()).assembled(); }

Basis basis_at_start(Model::Data& data, const Exprs& wanted, bool constrained) {
  mechanics::System& system = data.symbolic();
  const std::optional<Values> initial = runtime::Sampler(data.sampled()).initial();
  const std::optional<Basis> there = initial ? choose_basis(system, wanted, *initial, constrained) : std::nullopt;
  const auto speeds_in = [](const Basis& basis) {
    return std::ranges::count_if(basis.speeds, [](Expr u) { return model::role_of(u) == model::Role::speed; });
  };
  const auto rows =
      std::ranges::count_if(system.rows, [&](const auto& row) { return constrained && !row.f.is_zero(); });
  if (there && there->rank == rows && speeds_in(*there) == isize(system.speeds)) return *there;

  const std::optional<Basis> nearby = choose_basis(system, wanted, nearby_state(data), constrained);
  if (!nearby) {
    throw Error(fmt::format("{} cannot all be independent: the constraints or the declared speeds tie {}",
                            text::listed(mechanics::names_of(wanted)), wanted.size() == 1 ? "it" : "them together"),
                "name fewer coordinates in --independent, or others");
  }
  if (there && there->rank >= nearby->rank && speeds_in(*there) >= speeds_in(*nearby)) return *there;
  if (initial)
    data.notify("note: these independent variables are singular at the initial state; the equations hold away from it");
  return *nearby;
}

Exprs velocities_named(const model::Model& model, const std::vector<std::string>& names, const std::string& option) {
  Exprs found;
  for (const std::string& name : names) {
    const std::size_t before = found.size();
    std::vector<std::string> known;
    for (const Expr v : model.velocities) {
      known.push_back(v.symbol().name);
      if (name != v.symbol().name && name != v.symbol().text() && !v.symbol().name.starts_with(name + ".")) continue;
      if (contains(found, v)) throw Error(fmt::format("{} names '{}' twice", option, name), "remove one");
      found.push_back(v);
    }
    if (found.size() > before) continue;
    throw Error(fmt::format("{} names '{}', which is no coordinate", option, name),
                text::suggestion(name, known, "the coordinates are " + text::listed(known)));
  }
  return found;
}

}  // namespace appell
