// `check`.
#include <algorithm>

#include "api/data.h"
#include "api/formula_printer.h"
#include "api/holding.h"
#include "mechanics/agreement.h"
#include "mechanics/contact.h"
#include "mechanics/first_integrals.h"
#include "mechanics/transforms/transform.h"
#include "runtime/samples.h"

namespace appell {
namespace {

using namespace algebra;
using mechanics::System;

constexpr int state_count = 5;

}  // namespace

Check Model::check() {
  const Held held = Held::as_named(*data_, {}, true);
  if (std::ranges::any_of(data_->reader->model().contacts,
                          [](const model::Contact& contact) { return !contact.is_unwritten(); }))
    data_->notify(
        "note: all of this holds only while every contact is open, dry friction slides, and no constraint has been "
        "switched");
  System& system = held->symbolic();
  runtime::Sampler sampler(held->sampled());
  if (held->sampled().resolution.invent_values)
    held->notify(
        "note: the parameters that have no value are given arbitrary ones, and so is a function with no definition");
  mechanics::States states;
  for (int seed = 1; seed <= state_count; ++seed) states.push_back(sampler.random(seed));

  Check result;
  const bool is_large = mechanics::is_large(system);
  std::vector<mechanics::Method> compared;
  for (const mechanics::Method& method : mechanics::all_methods()) {
    const bool fits = !is_large || method.variables == mechanics::Method::Variables::speeds;
    (fits ? result.methods : result.left_out).emplace_back(method.name);
    if (fits) compared.push_back(method);
  }
  result.states = state_count;
  result.disagreeing = disagreeing(system, compared, states);
  const int n = isize(system.velocities), rank = runtime::rank_up_to(system.order(), system, states);
  result.freedoms = n - runtime::rank_up_to(1, system, states);
  result.virtual_displacements = n - rank;
  result.redundant = static_cast<int>(std::count_if(system.rows.begin(), system.rows.end(),
                                                    [](const auto& row) { return !row.f.is_zero(); })) -
                     rank;
  if (is_large) return result;

  const mechanics::Verified verified = verify(system, mechanics::all_transforms(), states);
  result.transforms = verified.names;
  append(result.disagreeing, verified.disagreeing);
  result.integrable = is_integrable(system, states);
  for (int i = 0; i < isize(system.servos) && !system.model.servos[i].effort; ++i)
    result.servos.push_back({system.model.servos[i].by.symbol().name, system.servos[i].order, {}});

  FormulaPrinter printer(*held);
  for (int i = 0; i < isize(result.servos); ++i) printer.add(result.servos[i].equation, system.servos[i].f);
  const std::vector<mechanics::Cyclic> cyclic = cyclic_coordinates(system, states);
  result.cyclic.reserve(cyclic.size());
  for (const mechanics::Cyclic& each : cyclic) {
    result.cyclic.push_back({each.coordinate.symbol().name, {}, each.conserved, each.struck});
    printer.add(result.cyclic.back().momentum, each.momentum);
  }
  const mechanics::EnergyIntegrals integrals = energy_integrals(system, states);
  if (integrals.jacobi) printer.add(result.jacobi.emplace(), *integrals.jacobi);
  if (integrals.energy) printer.add(result.energy.emplace(), *integrals.energy);
  result.between_bounces = integrals.struck;

  Exprs values;
  const auto take = [&](const std::string& name, Expr value, bool struck) {
    result.integrals.push_back({name, {}, struck});
    values.push_back(value);
  };
  if (integrals.energy) take("energy", *integrals.energy, integrals.struck);
  if (integrals.jacobi) take("Jacobi's", *integrals.jacobi, integrals.struck);
  for (const mechanics::Cyclic& each : cyclic) {
    if (each.conserved) take("momentum of " + each.coordinate.symbol().name, each.momentum, each.struck);
  }
  const bool has_impacts = mechanics::has_jumps(system.model);
  for (const auto& [name, value] : further_integrals(system, states, values)) take(name, value, has_impacts);
  for (int i = 0; i < isize(values); ++i) printer.add(result.integrals[i].value, values[i]);
  result.definitions = printer.run();
  return result;
}

}  // namespace appell
