#include "mechanics/initial_state.h"

#include <fmt/core.h>

#include <cmath>

#include "algebra/substitution.h"
#include "mechanics/forces.h"
#include "mechanics/residual.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

/// The share by which a formula may miss the assembled number. Assembly itself moves a rounded value by up to a tenth
/// of that.
constexpr double assembled_share = 1e-5;

/// What the model states of each symbol of the state, held or guessed.
SymbolValues as_written(System& system, const Exprs& state, const Values& assembled) {
  const model::Model& model = system.model;
  const auto resolve = [&](Expr e) { return system.kinematics.resolve(e); };
  SymbolValues written;
  for (const Expr y : state) written[y] = model.starts.contains(y) ? resolve(model.starts.at(y).value) : 0;
  for (const model::Attitude& attitude : model.attitudes) {
    const std::array<Expr, 4> q = each(resolve, model::euler_parameters(attitude.start_turns));
    const double along =
        Evaluator(assembled)(dot(Exprs(q.begin(), q.end()), Exprs(attitude.q.begin(), attitude.q.end())));
    for (int i = 0; i < 4; ++i) written[attitude.q[i]] = along < 0 ? -q[i] : q[i];
  }
  return written;
}

Exprs start_equations(System& system, const Residual& levels, const Values& assembled) {
  Exprs equations;
  for (const Level& level : levels.levels) append(equations, level.residuals);
  for (const ServoRow& servo : system.servos) append(equations, servo.start);
  Evaluator value(assembled);
  for (int i = 0; i < isize(system.speeds); ++i) {
    const auto start = system.model.starts.find(system.model.speeds[i].symbol);
    if (start == system.model.starts.end()) continue;
    const Expr miss = system.speeds[i] - system.kinematics.resolve(start->second.value);
    if (std::abs(value(miss)) <= assembled_share * value.magnitude(miss)) equations.push_back(miss);
  }
  return each(input_values(system, false), equations);
}

/// Those whose formulas do not give their numbers, beside the greatest number of their kind.
Exprs missing(const SymbolValues& formulas, const Exprs& symbols, const Values& assembled) {
  std::map<Tier, double> greatest;
  for (const Expr y : symbols) greatest[y.symbol().tier] = std::max(greatest[y.symbol().tier], std::abs(assembled(y)));
  Evaluator value(assembled);
  Exprs found = symbols;
  std::erase_if(found, [&](Expr y) {
    const double size = std::max(value.magnitude(formulas.at(y)), assembled_share * greatest[y.symbol().tier]);
    return std::abs(value(formulas.at(y)) - assembled(y)) <= assembled_share * size;
  });
  return found;
}

}  // namespace

SymbolValues initial_state(System& system, const Values& assembled) {
  const Residual levels = make_levels(system);
  SymbolValues state = as_written(system, levels.state, assembled);
  Exprs guessed = levels.state;
  std::erase_if(guessed, [&](Expr y) { return is_held(system.model, y); });
  const Exprs moved = missing(state, levels.state, assembled);
  const Decided decided = decided_by(start_equations(system, levels, assembled), guessed, assembled, [&](Expr y) {
    return (contains(moved, y) ? 2 : 0) + (y.reads(tiers(Tier::position)) ? 0 : 1);
  });

  SymbolValues known = state;
  std::erase_if(known, [&](const auto& entry) { return contains(decided.unknowns, entry.first); });
  known[system.model.time] = state[system.model.time] = 0;
  const Exprs equations = each(Substitution(known), decided.equations);
  const Exprs misses = each(Rewriter(state), equations);
  Exprs open;
  if (!std::ranges::all_of(misses, [](Expr e) { return ZeroTest()(e); })) {
    const SymbolValues solution = solve_in_closed_form(equations, decided.unknowns, assembled);
    open = left_open(solution, decided.unknowns);
    for (const auto& [y, value] : solution) state[y] = value;
  }
  if (open.empty()) open = missing(state, levels.state, assembled);
  if (open.empty()) return state;
  std::vector<std::string> names;
  for (const Expr y : open) names.push_back(y.symbol().text());
  throw Error(
      fmt::format("the initial value{} of {} {} no closed form: assembly finds {} from the constraints",
                  open.size() == 1 ? "" : "s", text::listed(names), open.size() == 1 ? "has" : "have",
                  open.size() == 1 ? "it" : "them"),
      "hold more values, so that the constraints leave one choice; or name each with 'param', and hold it at that");
}

SymbolValues after_first_blows(System& system, SymbolValues state, const Values& assembled) {
  ExprMatrix impulses;
  for (const model::Blow& blow : system.model.blows) {
    if (Evaluator(assembled)(time_of(system, blow)) == 0) impulses.push_back(impulse_of(system, blow));
  }
  if (impulses.empty()) return state;
  const Exprs impulse = each(input_values(system, true), summed(impulses, system));
  const Residual jump = make_impulse_residual(system);
  Exprs equations = jump.constraints, unknowns = jump.x;
  for (int j = 0; j < isize(impulse); ++j) equations.push_back(jump.balance[j] - impulse[j]);
  append(unknowns, jump.mu);
  if (!symbols_of(jump.balance, tiers(Tier::velocity)).empty()) {
    throw system.model.sources.error(system.model.blows[0].span,
                                     "the motion after this blow has no closed form, since the inertia or a constraint "
                                     "changes with the rates within it",
                                     "leave out --symbolic to have the numbers");
  }
  const SymbolValues change = solve_in_closed_form(each(Substitution(state), equations), unknowns, assembled);
  Rewriter without_redundant = zeroing(jump.mu);
  for (int j = 0; j < isize(impulse); ++j) {
    if (!change.contains(jump.x[j])) throw Error("nothing with mass resists a blow", "run 'eval' to see why");
    state[system.velocities[j]] += without_redundant(change.at(jump.x[j]));
  }
  return state;
}

SymbolValues dependent_coordinates(System& system, const std::function<bool(Expr)>& is_dependent, const Values& state) {
  Exprs equations, unknowns;
  for (const Row& row : system.rows) {
    if (row.order == 0) equations.push_back(row.f);
  }
  for (const Expr v : system.velocities) {
    if (model::role_of(v) == model::Role::coordinate && is_dependent(v)) unknowns.push_back(v.symbol().lower);
  }
  return solve_in_closed_form(equations, unknowns, state, true);
}

}  // namespace appell::mechanics
