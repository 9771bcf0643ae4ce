#include "mechanics/on_motion.h"

#include <fmt/core.h>

#include <algorithm>

#include "mechanics/elimination.h"
#include "mechanics/recursive.h"
#include "mechanics/servo.h"

namespace appell::mechanics {

using namespace algebra;

namespace {

/// The servos' inputs, which the equations must be linear in.
Exprs solvable_inputs(System& system, const Exprs& equations, Exprs unknowns) {
  if (system.servos.empty()) return {};
  const model::Model& model = system.model;
  const auto refusal = [&](const model::Servo& servo, const std::string& why) {
    return model.sources.error(
        servo.span,
        fmt::format("the input {} of {} has no closed form: {}", servo.by.symbol().name, describe(servo), why),
        "'eval' and 'simulate' give its value");
  };
  if (system.order() > 2) throw refusal(model.servos[0], "the model has a constraint of order 3 or more");
  for (const model::Servo& servo : model.servos) {
    unknowns.push_back(servo.by);
    if (!std::all_of(equations.begin(), equations.end(), [&](Expr e) { return is_affine(e, unknowns); }))
      throw refusal(servo, "the equations are nonlinear in it");
  }
  return servo_inputs(model);
}

}  // namespace

OnMotion::OnMotion(System& system, const Values& state, Pivots pivots)
    : system_(system), state_(state), followers_(system.servos.empty() ? zeroing({}) : follower_inputs(system)) {
  const int n = isize(system.velocities), g = isize(system.rows);
  Exprs unknowns = system.accelerations, equations;
  for (const Row& row : system.rows) {
    unknowns.push_back(row.multiplier);
    const model::Constraint& constraint = system.model.constraints[row.constraint];
    if (row.order >= 2 && !symbols_of(row.A.entries, tiers(Tier::acceleration, Tier::higher)).empty()) {
      throw system.model.sources.error(
          constraint.span, describe(constraint) + " is nonlinear in the accelerations, so they have no closed form",
          "'eval' and 'simulate' give their values");
    }
    if (row.order <= 2) equations.push_back(row_at(row, 2, system.kinematics));
  }
  // A servo that reads multipliers waits until those of least norm are chosen.
  Exprs waiting;
  for (const ServoRow& servo : system.servos)
    (servo.f.reads(tiers(Tier::multiplier)) ? waiting : equations).push_back(servo.f);
  const Exprs balance = Recursion(system).balance(), held = system.constraint_terms();
  for (int j = n - 1; j >= 0; --j) equations.push_back(balance[j] + held[j]);
  equations = each(followers_, equations);
  Exprs all = equations;
  append(all, waiting);
  multipliers_.assign(unknowns.begin() + n, unknowns.end());
  append(unknowns, solvable_inputs(system, all, unknowns));

  // The constraints give the dependent accelerations. Then the multipliers go first, which leaves the reduced
  // equations.
  Elimination elimination(state);
  Rewriter at_zero = zeroing(unknowns);
  const auto add = [&](Expr equation, int diagonal = -1) {
    elimination.add(gradient(equation, unknowns), {-at_zero(equation)}, [&](int j, Expr entry) {
      if (j == diagonal) return 8;
      if (j >= n + g) return 0;
      const bool stated = j < n && system.model.starts.contains(unknowns[j]);
      return (stated ? 0 : 4) + (j < n ? 0 : 2) + (entry.reads(all_tiers & ~tiers(Tier::parameter)) ? 0 : 1);
    });
  };
  if (pivots == Pivots::lasting && system.order() < 3) {
    const int rest = isize(equations) - n;
    for (int j = n - 1; j >= 0; --j) add(equations[rest + n - 1 - j], j);
    for (int i = 0; i < rest; ++i) add(equations[i], n + i);
  } else {
    for (const Expr equation : equations) add(equation);
  }

  // A multiplier left free spans a redundancy, and the least norm is square to it.
  const Exprs general = elimination.solve(0, unknowns), lambda(general.begin() + n, general.begin() + n + g);
  for (int j = n; j < n + g; ++j) {
    if (!elimination.is_pivot(j)) redundancies_.push_back(each(Derivative(unknowns[j]), lambda));
  }
  for (const Exprs& change : redundancies_) add(dot(change, multipliers_));
  for (const Expr equation : waiting) add(equation);
  for (int j = 0; j < isize(unknowns) && system.order() < 3; ++j) {
    if (elimination.is_pivot(j) || (j >= n && j < n + g)) continue;
    if (j >= n) throw cannot_steer(system.model, j - n - g, "near the initial state", "start away from where it fails");
    throw system.model.sources.error(
        system.model.declarations.at(system.velocities[j]),
        fmt::format("{} has no unique value: nothing with mass resists it", unknowns[j].symbol().text()),
        "give it some mass or a constraint, or remove it");
  }
  const Exprs values = elimination.solve(0, unknowns);
  Exprs free;
  for (int j = 0; j < isize(unknowns); ++j) {
    if (elimination.is_pivot(j)) {
      solution_[unknowns[j]] = values[j];
    } else {
      free.push_back(unknowns[j]);
    }
  }
  if (!free.empty()) solve_highest(free, state);
}

/// The constraints of order 3 and up give the highest derivatives of the accelerations that the dynamics left free.
void OnMotion::solve_highest(const Exprs& free, const Values& state) {
  const int top = system_.order();
  const Exprs highest = each([top](Expr a) { return prime(a, top - 2); }, free);
  const std::map<Expr, Expr> known = solution_;
  Rewriter at_zero = zeroing(highest);
  Elimination elimination(state);
  for (const Row& row : system_.rows) {
    if (row.order < 3) continue;
    const Expr equation = (*this)(row_at(row, top, system_.kinematics));
    elimination.add(gradient(equation, highest), {-at_zero(equation)}, [](int, Expr) { return 0; });
  }
  solution_ = known;
  const Exprs values = elimination.solve(0, highest);
  for (int j = 0; j < isize(highest); ++j) {
    if (elimination.is_pivot(j)) solution_[highest[j]] = values[j];
  }
}

Expr OnMotion::operator()(Expr e) {
  for (const Expr symbol : symbols_of(e, tiers(Tier::higher, Tier::multiplier))) {
    if (symbol.symbol().primes == 0 || solution_.contains(symbol)) continue;
    const Expr lower = (*this)(symbol.symbol().lower);
    if (lower != symbol.symbol().lower) solution_[symbol] = (*this)(system_.kinematics.rate(lower));
  }
  return Rewriter(solution_)(followers_(e));
}

bool OnMotion::is_unique(Expr e) {
  Probe probe(state_);
  return std::all_of(redundancies_.begin(), redundancies_.end(),
                     [&](const Exprs& change) { return probe.vanishes(Derivative(multipliers_, change)(e)); });
}

}  // namespace appell::mechanics
