#include "mechanics/statics.h"

#include <fmt/format.h>

#include <algorithm>

#include "mechanics/closed_form.h"
#include "mechanics/recursive.h"
#include "mechanics/worked_steps.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

/// Virtual work, as a course sets it out.
void write_statics(System& system, const Exprs& balance, WorkedSteps& worked) {
  if (!worked.wanted()) return;
  const auto resting = [&](Expr e) { return at_rest(system, e); };
  const std::vector<std::string> names = displacement_names(system.velocities);
  worked.write_motion(system, 0, free_basis(system));
  worked.step("The potential energy");
  if (!system.potential_energy().is_zero()) worked.write(Label::of("V", "V"), resting(system.potential_energy()));
  worked.step("The virtual work of the applied loads");
  worked.write_each("δW/δ@", R"(\delta W/\delta @)", names,
                    each(resting, generalized(system.applied(), system.velocities)));
  worked.step("The virtual work of the constraints' forces");
  if (!system.rows.empty())
    worked.write_each("δWc/δ@", R"(\delta W_c/\delta @)", names,
                      each([&](Expr e) { return -resting(e); }, system.constraint_terms()));
  worked.step("All virtual work, with that of any frame that time drives; each of these is 0");
  worked.write_each("Q(@)", "Q_@", names, each(std::negate<>(), balance));
}

struct Solution {
  std::map<Expr, Expr> values;
  Exprs conditions, undetermined;
};

/// Solves equations that are affine in the unknowns. The first `wanted` are to be unique; the rest are multipliers, and
/// those of least norm are taken.
Solution solve_affine(const Exprs& equations, const Exprs& unknowns, int wanted, const Values& state) {
  Elimination elimination(state);
  Rewriter at_zero = zeroing(unknowns);
  const auto add = [&](Expr equation) {
    const auto multipliers_first = [wanted](int j, Expr) { return j < wanted ? 0 : 1; };
    return elimination.add(gradient(equation, unknowns), {-at_zero(equation)}, multipliers_first);
  };
  Solution result;
  for (const Expr equation : equations) {
    if (add(equation) == Elimination::Outcome::dependent) result.conditions.push_back(equation);
  }
  const Exprs general = elimination.solve(0, unknowns);
  const Exprs lambda(unknowns.begin() + wanted, unknowns.end()), lambda_values(general.begin() + wanted, general.end());
  ZeroTest is_zero;
  Exprs free;
  for (int j = 0; j < isize(unknowns); ++j) {
    if (!elimination.is_pivot(j)) free.push_back(unknowns[j]);
  }
  for (int j = 0; j < wanted; ++j) {
    if (!is_zero(general[j] - zeroing(free)(general[j]))) result.undetermined.push_back(unknowns[j]);
  }
  for (const Expr redundancy : free) add(dot(each(Derivative(redundancy), lambda_values), lambda));
  const Exprs values = elimination.solve(0, unknowns);
  for (int j = 0; j < isize(unknowns); ++j) result.values[unknowns[j]] = values[j];
  result.conditions = each(Rewriter(result.values), result.conditions);
  std::erase_if(result.conditions, std::ref(is_zero));
  return result;
}

/// Puts the guessed coordinates in the place of their conditions, if those are linear and have one solution.
void solve_positions(System& system, const Values& state, StaticForms& forms) {
  if (!system.rows.empty() || !system.model.attitudes.empty() || !system.model.servos.empty()) return;
  Exprs guessed = symbols_of(forms.conditions, tiers(Tier::position));
  std::erase_if(guessed, [&](Expr q) { return is_held(system.model, q); });
  if (!std::all_of(forms.conditions.begin(), forms.conditions.end(), [&](Expr e) { return is_affine(e, guessed); }))
    return;
  const Solution solution = solve_affine(forms.conditions, guessed, isize(guessed), state);
  if (!solution.undetermined.empty()) return;
  forms.conditions = solution.conditions;
  for (const Expr q : guessed) forms.values.push_back({q.symbol().name, {solution.values.at(q)}});
}

}  // namespace

Rewriter followers(System& system, const Exprs& unknowns) {
  std::map<Expr, Expr> values;
  std::vector<model::Variable> all = system.model.parameters;
  for (const int index : system.model.input_order) all.push_back(system.model.inputs[index]);
  for (const model::Variable& each : all) {
    if (!each.value || contains(unknowns, each.symbol)) continue;
    const Expr value = Rewriter(values)(at_rest(system, system.kinematics.resolve(*each.value)));
    if (depends_on(value, unknowns)) values[each.symbol] = value;
  }
  return Rewriter(values);
}

Expr at_rest(const System& system, Expr e) { return at_rest(system, Exprs{e})[0]; }

Exprs at_rest(const System& system, const Exprs& values) {
  Exprs still = symbols_of(values, tiers(Tier::velocity, Tier::acceleration, Tier::higher, Tier::multiplier));
  std::erase_if(still, [](Expr s) { return s.symbol().tier == Tier::multiplier && s.symbol().primes == 0; });
  still.push_back(system.model.time);
  return each(zeroing(still), values);
}

Exprs static_balance(System& system) {
  Exprs still = system.velocities, balance = Recursion(system).balance();
  append(still, system.accelerations);
  still.push_back(system.model.time);
  const Exprs held = at_rest(system, system.constraint_terms());
  Rewriter resting = zeroing(still);
  for (int j = 0; j < isize(balance); ++j) balance[j] = resting(balance[j]) + held[j];
  return balance;
}

StaticForms static_forms(System& system, const Exprs& unknowns, const std::vector<Values>& states,
                         WorkedSteps& worked) {
  const model::Model& model = system.model;
  Exprs all = unknowns;
  for (const model::Servo& servo : model.servos) all.push_back(servo.by);
  const Exprs wanted = all;
  for (const Row& row : system.rows) all.push_back(row.multiplier);
  Rewriter follow = followers(system, wanted);

  // An unknown load is there to balance a held coordinate, so those equations come first.
  Exprs equations;
  const Exprs balance = each(follow, static_balance(system));
  write_statics(system, balance, worked);
  for (const bool held : {true, false}) {
    for (int j = 0; j < isize(balance); ++j) {
      if (is_held(model, system.velocities[j].symbol().lower) == held) equations.push_back(balance[j]);
    }
  }
  for (const Row& row : system.rows) {
    if (const Expr f = follow(at_rest(system, row.f)); row.order == 0 && depends_on(f, wanted)) equations.push_back(f);
  }
  for (const model::Servo& servo : model.servos)
    equations.push_back(follow(at_rest(system, system.kinematics.resolve(servo.hold))));
  // A requirement may place a guessed coordinate, whose balance then decides an unknown.
  Exprs required;
  for (const model::Quantity& requirement : model.requirements) {
    for (const Expr e : requirement.values) required.push_back(follow(at_rest(system, system.kinematics.resolve(e))));
  }
  Exprs guessed = symbols_of(required, tiers(Tier::position));
  std::erase_if(guessed,
                [&](Expr q) { return is_held(model, q) || depends_on(dot(required, Exprs(required.size(), 1)), all); });
  const SymbolValues placed = solve_in_closed_form(required, guessed, states[0]);
  Rewriter place(placed);
  append(equations, required);
  equations = each(place, equations);
  if (!std::all_of(equations.begin(), equations.end(), [&](Expr e) { return is_affine(e, all); })) {
    throw Error(
        fmt::format("the balance is not linear in {}, so it has no closed form", text::listed(names_of(wanted))),
        "leave out --symbolic to have the numbers");
  }

  Solution solution;
  for (const Values& state : states) {
    solution = solve_affine(equations, all, isize(wanted), state);
    if (solution.undetermined.empty()) break;
  }
  if (!solution.undetermined.empty()) {
    throw Error(fmt::format("the balance does not determine {}", text::listed(names_of(solution.undetermined))),
                "name fewer unknowns in --for, and only such as do work on some free motion");
  }
  StaticForms forms{{}, solution.conditions};
  Rewriter solved(solution.values);
  for (const Expr symbol : wanted) forms.values.push_back({symbol.symbol().name, {solved(symbol)}});
  for (const auto& [q, value] : placed) forms.values.push_back({q.symbol().name, {value}});
  solve_positions(system, states[0], forms);
  for (const model::Quantity& output : model.outputs) {
    const auto value = [&](Expr e) { return solved(place(follow(at_rest(system, system.kinematics.resolve(e))))); };
    forms.values.emplace_back(output.name, model.sources.at(output.span, [&] { return each(value, output.values); }));
  }
  return forms;
}

}  // namespace appell::mechanics
