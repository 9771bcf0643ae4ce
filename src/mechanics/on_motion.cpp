#include "mechanics/on_motion.h"

#include <fmt/core.h>

#include "mechanics/elimination.h"
#include "mechanics/recursive.h"

namespace appell::mechanics {

using namespace algebra;

OnMotion::OnMotion(System& system, const Values& state) : system_(system) {
  const int n = isize(system.velocities);
  Exprs unknowns = system.accelerations, equations;
  for (const Row& row : system.rows) {
    unknowns.push_back(row.multiplier);
    const model::Constraint& constraint = system.model.constraints[row.constraint];
    if (row.order >= 2 && !symbols_of(row.A, tiers(Tier::acceleration, Tier::higher)).empty()) {
      throw system.model.sources.error(
          constraint.span, describe(constraint) + " is nonlinear in the accelerations, so they have no closed form",
          "'eval' and 'simulate' give their values");
    }
    if (row.order <= 2) equations.push_back(row_at(row, 2, system.kinematics));
  }
  const Exprs balance = Recursion(system).balance(), held = system.constraint_terms();
  for (int j = n - 1; j >= 0; --j) equations.push_back(balance[j] + held[j]);

  // The constraints give the dependent accelerations. Then the multipliers go first, which leaves the reduced
  // equations.
  Elimination elimination(state);
  Rewriter at_zero = zeroing(unknowns);
  const auto add = [&](Expr equation) {
    elimination.add(gradient(equation, unknowns), {-at_zero(equation)}, [&](int j, Expr entry) {
      const bool stated = j < n && system.model.starts.contains(unknowns[j]);
      return (stated ? 0 : 4) + (j < n ? 0 : 2) + (entry.reads(all_tiers & ~tiers(Tier::parameter)) ? 0 : 1);
    });
  };
  for (const Expr equation : equations) add(equation);

  // A multiplier left free spans a redundancy, and the least norm is square to it.
  const Exprs general = elimination.solve(0, unknowns);
  const Exprs lambda(unknowns.begin() + n, unknowns.end()), lambda_values(general.begin() + n, general.end());
  Exprs redundancies;
  for (int j = 0; j < isize(unknowns); ++j) {
    if (elimination.is_pivot(j)) continue;
    if (j >= n) {
      redundancies.push_back(dot(each(Derivative(unknowns[j]), lambda_values), lambda));
    } else if (system.order() < 3) {
      throw system.model.sources.error(
          system.model.declarations.at(system.velocities[j]),
          fmt::format("{} has no unique value: nothing with mass resists it", unknowns[j].symbol().text()),
          "give it some mass or a constraint, or remove it");
    }
  }
  for (const Expr equation : redundancies) add(equation);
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
  return Rewriter(solution_)(e);
}

}  // namespace appell::mechanics
