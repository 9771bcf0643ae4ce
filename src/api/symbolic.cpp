// `derive` and `show`.
#include <fmt/core.h>

#include <algorithm>

#include "api/data.h"
#include "api/formula_printer.h"
#include "mechanics/on_motion.h"
#include "mechanics/servo.h"
#include "runtime/samples.h"

namespace appell {
namespace {

using namespace algebra;
using mechanics::Basis;
using mechanics::Method;
using mechanics::System;

constexpr int max_solved_size = 400;

/// The velocities that `--independent` names. A declared speed is independent anyway.
Exprs wanted_velocities(const model::Model& model, const std::vector<std::string>& names) {
  Exprs wanted;
  for (const std::string& name : names) {
    const auto is_it = [&](const model::Variable& speed) { return speed.symbol.symbol().name == name; };
    if (std::any_of(model.speeds.begin(), model.speeds.end(), is_it)) continue;
    const std::size_t before = wanted.size();
    std::vector<std::string> known;
    for (const Expr v : model.velocities) {
      known.push_back(v.symbol().name);
      if (name != v.symbol().name && name != v.symbol().text() && !v.symbol().name.starts_with(name + ".")) continue;
      if (std::count(wanted.begin(), wanted.end(), v) > 0)
        throw Error(fmt::format("--independent names '{}' twice", name), "remove one");
      wanted.push_back(v);
    }
    if (wanted.size() > before) continue;
    throw Error(fmt::format("--independent names '{}', which is no coordinate", name),
                text::suggestion(name, known, "the coordinates are " + text::listed(known)));
  }
  return wanted;
}

struct Choice {
  Basis basis;
  Values state;
};

/// By pivoting at the initial state; or at a state nearby, where the initial one is singular or cannot be assembled.
Choice choose(Model::Data& data, const Exprs& wanted, bool constrained) {
  System& system = data.symbolic();
  runtime::Sampler sampler(data.sampled());
  const std::optional<Values> initial = sampler.initial();
  const std::optional<Basis> there = initial ? choose_basis(system, wanted, *initial, constrained) : std::nullopt;
  const auto speeds_in = [](const Basis& basis) {
    return std::count_if(basis.speeds.begin(), basis.speeds.end(),
                         [](Expr u) { return model::role_of(u) == model::Role::speed; });
  };
  const auto rows = std::count_if(system.rows.begin(), system.rows.end(),
                                  [&](const auto& row) { return constrained && !row.f.is_zero(); });
  if (initial && there && there->rank == rows && speeds_in(*there) == isize(system.speeds)) return {*there, *initial};

  Values state;
  try {
    state = sampler.random(1);
  } catch (const Error&) {
    if (!data.sampled().resolution.invent_values) throw;
    state = generic_values(1);  // invented lengths need not close a loop
  }
  const std::optional<Basis> nearby = choose_basis(system, wanted, state, constrained);
  if (!nearby) {
    throw Error(fmt::format("{} cannot all be independent: the constraints or the declared speeds tie {}",
                            text::listed(mechanics::names_of(wanted)), wanted.size() == 1 ? "it" : "them together"),
                "name fewer coordinates in --independent, or others");
  }
  if (initial && there && there->rank >= nearby->rank && speeds_in(*there) >= speeds_in(*nearby))
    return {*there, *initial};
  if (initial)
    data.notify("note: these independent variables are singular at the initial state; the equations hold away from it");
  return {*nearby, state};
}

Basis basis_for(const Method& method, Model::Data& data, const std::vector<std::string>& independent) {
  System& system = data.symbolic();
  const Exprs wanted = wanted_velocities(system.model, independent);
  if (method.has_multipliers() && !wanted.empty()) {
    data.notify(fmt::format("note: --method {} keeps every coordinate, so --independent is not used", method.name));
  }
  if (method.variables == Method::Variables::velocities || (method.has_multipliers() && system.speeds.empty()))
    return free_basis(system);
  Basis basis = method.has_multipliers() ? choose(data, {}, false).basis : choose(data, wanted, true).basis;
  for (const model::Variable& speed : system.model.speeds) {
    if (std::count(basis.speeds.begin(), basis.speeds.end(), speed.symbol) > 0) continue;
    data.notify(fmt::format("note: the speed '{}' follows from the constraints and the speeds before it",
                            speed.symbol.symbol().name));
  }
  return basis;
}

std::vector<Statement> solved_form(Model::Data& data, const Basis& basis, const Method& method) {
  System& system = data.symbolic();
  Exprs names = each([](Expr u) { return prime(u); }, basis.speeds), values = system.kinematics.rates(basis.meanings);
  for (const Expr v : system.velocities) {
    if (basis.rates.contains(v) || std::count(basis.speeds.begin(), basis.speeds.end(), v) > 0) continue;
    names.push_back(prime(v));
    values.push_back(prime(v));
  }
  for (const mechanics::Row& row : system.rows) {
    if (!method.has_multipliers()) break;
    names.push_back(row.multiplier);
    values.push_back(row.multiplier);
  }
  append(names, mechanics::servo_inputs(system.model));
  append(values, mechanics::servo_inputs(system.model));
  try {
    values = each(Rewriter(basis.rates),
                  each(mechanics::OnMotion(system, runtime::Sampler(data.sampled()).random(1)), values));
  } catch (const Error& error) {
    data.notify("note: --solve gives nothing: " + error.cause());
    return {};
  }
  const std::vector<Formula> formulas = closed_forms(values);
  std::vector<Statement> solved;
  std::vector<std::string> long_ones;
  for (int i = 0; i < isize(names); ++i) {
    if (!formulas[i] || formulas[i]->size > max_solved_size) {
      long_ones.push_back(names[i].symbol().text());
    } else if (values[i] != names[i]) {
      solved.push_back({printed_name(names[i].symbol().text()), {Array::Shape::scalar, {{printed(formulas[i])}}}});
    }
  }
  if (!long_ones.empty())
    data.notify(fmt::format("note: --solve leaves out what is too long to read: {}", text::listed(long_ones)));
  return solved;
}

Exprs on_the_motion(Model::Data& data, const Exprs& given) {
  System& system = data.symbolic();
  Exprs entries = each(mechanics::follower_inputs(system), given);
  const Exprs inputs = mechanics::servo_inputs(system.model), read = symbols_of(entries, tiers(Tier::input));
  if (symbols_of(entries, tiers(Tier::acceleration, Tier::higher, Tier::multiplier)).empty() &&
      std::find_first_of(read.begin(), read.end(), inputs.begin(), inputs.end()) == read.end())
    return entries;
  mechanics::OnMotion on_motion(system, runtime::Sampler(data.sampled()).random(1));
  std::vector<std::string> open;
  for (int i = 0; i < isize(entries); ++i) {
    if (!on_motion.is_unique(entries[i])) open.emplace_back(1, "xyz"[i % 3]);
  }
  if (!open.empty()) {
    data.notify(
        fmt::format("note: this is not unique{}, since constraint rows are redundant or identically zero: the "
                    "multipliers of least norm are put in",
                    entries.size() == 3 ? " in " + text::listed(open) : ""));
  }
  return each(on_motion, entries);
}

Expression quantity_name(const std::vector<std::string>& key) {
  if (key.size() == 3) {
    const mechanics::Label label = key[2] == "force"    ? mechanics::Label::of("F*(@)", R"(\mathbf{F}^*_@)", {key[1]})
                                   : key[2] == "torque" ? mechanics::Label::of("M*(@)", R"(\mathbf{M}^*_@)", {key[1]})
                                                        : mechanics::Label::of("Q*(@)", "Q^*_@", {key[1]});
    return {label.text, label.latex};
  }
  static const std::map<std::string, Expression> special = {{"Qv", {"Qv", "Q^v"}},         {"Qf", {"Qf", "Q^f"}},
                                                            {"Qt", {"Qt", "Q^t"}},         {"Fr", {"Fr", "F_r"}},
                                                            {"Fr_star", {"Fr*", "F_r^*"}}, {"T_star", {"T*", "T^*"}}};
  return special.contains(key[0]) ? special.at(key[0]) : printed_name(key[0]);
}

void note_lowered_orders(const System& system, const text::Notify& notify) {
  for (const mechanics::Row& row : system.rows) {
    if (row.dropped.empty()) continue;
    notify(fmt::format("note: with the value of {}, {} is of order {}, and the equations are those of that case",
                       text::listed(mechanics::names_of(symbols_of(row.dropped, tiers(Tier::parameter)))),
                       describe(system.model.constraints[row.constraint]), row.order));
  }
}

void check_multiplier_names(const System& system, const Exprs& equations) {
  for (const Expr symbol : symbols_of(equations, all_tiers & ~tiers(Tier::multiplier))) {
    for (const mechanics::Row& row : system.rows) {
      if (row.multiplier.symbol().name != symbol.symbol().name || row.multiplier == symbol) continue;
      throw Error(fmt::format("the model's name '{}' is also that of a multiplier", symbol.symbol().name),
                  "rename it, or derive by --method kane");
    }
  }
}

}  // namespace

Derivation Model::derive(const DeriveOptions& options) {
  const Graph::Use use(data_->graph);
  data_->sampled();  // which checks the numbers
  System& system = data_->symbolic();
  const Method& method = !options.method.empty()       ? mechanics::method_named(options.method)
                         : options.independent.empty() ? most_readable(system)
                                                       : mechanics::method_named("kane");
  note_lowered_orders(system, data_->notify);
  const Basis basis = basis_for(method, *data_, options.independent);
  mechanics::WorkedSteps worked(options.steps);
  const mechanics::Equations equations = method.derive(system, basis, worked);
  if (method.has_multipliers()) check_multiplier_names(system, equations.residuals);
  if (method.derive == mechanics::maggi && system.order() > 1 && !system.model.kinetic.empty()) {
    data_->notify("note: T* leaves out the 'kinetic' statements, which have no positions; the equations include them");
  }

  Derivation result;
  result.method = method.name;
  result.title = method.title;
  result.coordinates = mechanics::names_of(system.model.positions);
  result.speeds = mechanics::names_of(basis.speeds);
  result.order = system.order();
  FormulaPrinter printer;
  Exprs constraints;
  for (const mechanics::Row& row : system.rows) constraints.push_back(row.f);
  printer.add(result.equations, equations.residuals);
  printer.add(result.constraints, constraints);
  result.servos.resize(system.servos.size());
  for (int i = 0; i < isize(system.servos); ++i) {
    result.servos[i].input = system.model.servos[i].by.symbol().name;
    result.servos[i].order = system.servos[i].order;
    printer.add(result.servos[i].equation, basis.eliminator()(system.servos[i].f));
  }
  const auto pairs = mechanics::kinematic_equations(system, basis, method.variables != Method::Variables::velocities);
  result.kinematics.resize(pairs.size());
  for (int i = 0; i < isize(pairs); ++i) {
    result.kinematics[i].name = printed_name(pairs[i].first.symbol().text());
    printer.add(result.kinematics[i].value, {pairs[i].second});
  }
  result.quantities.resize(equations.quantities.size());
  for (int i = 0; i < isize(result.quantities); ++i) {
    const mechanics::Quantity& quantity = equations.quantities[i];
    result.quantities[i] = {quantity.key, {quantity_name(quantity.key), {}}};
    printer.add(result.quantities[i].statement.value, static_cast<Array::Shape>(quantity.shape), quantity.rows);
  }
  result.steps.reserve(worked.steps().size());
  for (const mechanics::Step& step : worked.steps()) {
    if (step.lines.empty()) continue;
    std::vector<Statement>& lines =
        result.steps.emplace_back(Step{step.title, std::vector<Statement>(step.lines.size())}).lines;
    for (int i = 0; i < isize(lines); ++i) {
      lines[i].name = {step.lines[i].label.text, step.lines[i].label.latex};
      printer.add(lines[i].value, step.lines[i].values);
    }
  }
  result.definitions = printer.run();
  if (options.solve) result.accelerations = solved_form(*data_, basis, method);
  return result;
}

Shown Model::show(const std::string& expression, bool on_motion) {
  const Graph::Use use(data_->graph);
  const model::Model& model = data_->reader->model();
  const std::size_t frames = model.frames.size();
  const auto evaluated = data_->reader->evaluate(expression);
  if (model.frames.size() > frames) data_->forget_systems();  // it has named a new section of a beam
  const language::Value& value = evaluated.first;
  data_->sampled();
  std::optional<System> as_written;
  System& system =
      on_motion ? data_->symbolic() : as_written.emplace(model, mechanics::Resolution{Purpose::reading, false, true});
  Exprs entries;
  model.sources.at(evaluated.second, [&] {
    language::map_entries(
        value, [&](Expr e) { return entries.emplace_back(system.kinematics.resolve(e)); }, "what is shown");
  });

  if (on_motion) {
    entries = on_the_motion(*data_, entries);
    // The same in the independent speeds alone is often shorter.
    ZeroTest is_zero;
    Rewriter in_speeds(choose(*data_, {}, true).basis.rates);
    for (Expr& entry : entries) {
      const Expr other = in_speeds(entry);
      if (is_zero(other)) {
        entry = 0;
      } else if (other != entry) {
        const Formula first = closed_forms({entry})[0], second = closed_forms({other})[0];
        if (second && (!first || second->size < first->size)) entry = other;
      }
    }
  }
  Shown shown;
  FormulaPrinter printer;
  if (entries.size() < 9) {
    printer.add(shown.value, entries);
  } else {
    const auto e = entries.begin();
    printer.add(shown.value, Array::Shape::matrix, {{e, e + 3}, {e + 3, e + 6}, {e + 6, e + 9}});
  }
  shown.definitions = printer.run();
  return shown;
}

}  // namespace appell
