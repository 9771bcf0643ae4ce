// `equilibrium`.
#include "mechanics/statics.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/equilibrium.h"
#include "analysis/stability.h"
#include "api/data.h"
#include "api/formula_printer.h"
#include "mechanics/validate.h"
#include "runtime/samples.h"

namespace appell {
namespace {

using namespace algebra;

const model::Variable& unknown_named(Model::Data& data, const std::string& name) {
  const model::Model& model = data.reader->model();
  const auto is_it = [&](Expr symbol) { return symbol.symbol().name == name; };
  if (std::any_of(model.servos.begin(), model.servos.end(), [&](const model::Servo& servo) { return is_it(servo.by); }))
    throw Error(fmt::format("--for names '{}', which a servo sets", name), "leave it out: it is solved for anyway");
  std::vector<std::string> known;
  for (const auto* list : {&model.parameters, &model.inputs}) {
    for (const model::Variable& each : *list) {
      if (is_it(each.symbol)) return each;
      known.push_back(each.symbol.symbol().name);
    }
  }
  std::string cure = text::suggestion(name, known, "declare it with 'param'");
  if (std::any_of(model.positions.begin(), model.positions.end(), is_it))
    cure = fmt::format("a coordinate is solved for if it is a guess: --set \"{}~0.5\"", name);
  throw Error(fmt::format("--for names '{}', which is no parameter and no input", name), cure);
}

std::vector<model::Variable> unknowns_named(Model::Data& data, const std::vector<std::string>& names) {
  std::vector<model::Variable> unknowns;
  for (const std::string& name : names) {
    if (std::count(names.begin(), names.end(), name) > 1)
      throw Error(fmt::format("--for names '{}' twice", name), "remove one");
    unknowns.push_back(unknown_named(data, name));
  }
  return unknowns;
}

/// The model's own value where it has one, and else 1.
double first_guess(Model::Data& data, const model::Variable& unknown) {
  const Expr value = data.sampled().kinematics.resolve(unknown.value.value_or(1));
  return is_constant(value) && std::isfinite(constant_value(value)) ? constant_value(value) : 1;
}

}  // namespace

Equilibrium Model::equilibrium(const std::vector<std::string>& unknowns) {
  numerics::Vector guesses;
  {
    const Graph::Use use(data_->graph);
    for (const model::Variable& unknown : unknowns_named(*data_, unknowns))
      guesses.push_back(first_guess(*data_, unknown));
  }
  const std::unique_ptr<Data> variant = unknowns.empty() ? nullptr : data_->variant({}, unknowns);
  Data& data = variant ? *variant : *data_;
  const Graph::Use use(data.graph);
  mechanics::System& system = data.numeric();
  analysis::Statics statics(system, {}, unknowns);
  statics.solve(guesses, data.notify);
  try {
    if (variant) validate(system, data.notify, statics.varied());
  } catch (const Error& error) {
    throw Error("there is no equilibrium with sound values: it would take that " + error.cause(),
                "solve for another load, or hold another position", Error::Kind::computation);
  }

  std::vector<runtime::Reading> readings;
  readings.reserve(unknowns.size());
  for (int i = 0; i < isize(unknowns); ++i)
    readings.push_back({unknowns[i], {system.model.parameters[i].symbol}, std::nullopt});
  for (runtime::Reading& reading : runtime::readings_of(system, true)) {
    if (std::count(unknowns.begin(), unknowns.end(), reading.name) > 0) continue;
    for (Expr& value : reading.values) value = at_rest(system, value);
    readings.push_back(std::move(reading));
  }
  const Evaluation values = evaluation_of(readings, statics.values(readings));
  return {values, analysis::stability_of(system, statics, data.notify)};
}

EquilibriumFormulas Model::equilibrium_formulas(const std::vector<std::string>& unknowns) {
  const Graph::Use use(data_->graph);
  Exprs symbols;
  for (const model::Variable& unknown : unknowns_named(*data_, unknowns)) symbols.push_back(unknown.symbol);
  runtime::Sampler sampler(data_->sampled());
  std::vector<Values> states;
  if (const std::optional<Values> initial = sampler.initial()) states.push_back(*initial);
  try {
    states.push_back(sampler.random(1));
  } catch (const Error&) {
    if (!data_->sampled().resolution.invent_values) throw;
    states.push_back(generic_values(1));  // invented lengths need not close a loop
  }
  const mechanics::StaticForms forms = static_forms(data_->symbolic(), symbols, states);

  EquilibriumFormulas result;
  FormulaPrinter printer;
  result.values.resize(forms.values.size());
  for (int i = 0; i < isize(forms.values); ++i) {
    result.values[i].name = printed_name(forms.values[i].first);
    printer.add(result.values[i].value, forms.values[i].second);
  }
  printer.add(result.conditions, forms.conditions);
  result.definitions = printer.run();
  return result;
}

}  // namespace appell
