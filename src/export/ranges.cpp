#include "export/ranges.h"

#include <fmt/core.h>

#include "mechanics/servo.h"
#include "runtime/factors.h"

namespace appell::exporting {
namespace {

using namespace algebra;

/// Factoring is cubic, so a larger mass matrix is judged by its diagonal.
constexpr int largest_factored = 24;
/// The share by which the diagonal grows, so that rounding gives a singular mass matrix no negative pivot.
constexpr double pivot_slack = 1e-9;

/// The share of a number's terms by which rounding may part it from its equal.
constexpr double same_value = 1e-13;

/// Σ |e| over the expressions and the states, in the parameters alone; 1 if no parameter can make that 0.
Expr total_size(const Exprs& expressions, const std::vector<Values>& states) {
  Expr sum;
  for (const Values& state : states) {
    std::map<Expr, Expr> numbers;
    for (const Expr symbol : symbols_of(expressions, all_tiers & ~tiers(Tier::parameter)))
      numbers[symbol] = real(state(symbol));
    for (const Expr e : each(Rewriter(numbers), expressions)) {
      if (is_constant(e) && constant_value(e) != 0) return 1;
      sum += make(Op::abs, {e});
    }
  }
  return sum;
}

/// Of the mass matrix at the start: none is negative if the kinetic energy never is.
Exprs mass_pivots(mechanics::System& system, const Values& start) {
  ExprMatrix M = mechanics::Recursion(system).mass_matrix();
  std::map<Expr, Expr> numbers = {{system.model.time, 0}};
  for (const Exprs& moving : {system.model.positions, system.velocities}) {
    for (const Expr symbol : moving) numbers[symbol] = real(start(symbol));
  }
  M = each(Rewriter(numbers), M);
  Exprs diagonal;
  for (int i = 0; i < isize(M); ++i) diagonal.push_back(M[i][i] = real(1 + pivot_slack) * M[i][i]);
  if (isize(M) > largest_factored) return diagonal;
  append(diagonal, runtime::SymbolicFactors(M, [](int, Expr pivot) { return !pivot.is_zero(); }).pivots);
  return diagonal;
}

}  // namespace

std::vector<Margin> margins_of(mechanics::System& system, const Values& start) {
  const model::Model& model = system.model;
  std::vector<Margin> margins;
  for (const model::Body& body : model.bodies) {
    const std::string& name = model.frames[body.frame].name;
    margins.push_back({body.mass, fmt::format("the 'mass' of '{}'", name)});
    for (int i = 0; i < 3; ++i) margins.push_back({body.inertia[i][i], fmt::format("the 'inertia' of '{}'", name)});
  }
  for (const model::Continuum& continuum : model.continua) {
    Rewriter at_middle(std::map<Expr, Expr>{{continuum.over, (continuum.from + continuum.to) / 2}});
    margins.push_back({at_middle(continuum.density) * (continuum.to - continuum.from),
                       fmt::format("the mass of '{}'", continuum.name)});
  }
  for (const model::Bound& bound : model.bounds) margins.push_back({bound.margin, bound.what});
  for (const Expr pivot : model.kinetic.empty() ? Exprs{} : mass_pivots(system, start))
    margins.push_back({pivot, "a mass in the kinetic energy"});
  for (Margin& margin : margins) margin.breach += " is out of its range";
  return margins;
}

std::vector<Margin> margins_of_orders(mechanics::System& system, const std::vector<Values>& states) {
  std::vector<Margin> margins;
  const auto breach = [](const std::string& what) {
    return fmt::format("these parameters change the order of {}: export the model again with them set", what);
  };
  const auto keep_zero = [&](const Exprs& dropped, const std::string& what) {
    if (dropped.empty()) return;
    const Expr size = total_size(dropped, states);
    double terms = 0;
    for (const Values& state : states) {
      for (const Expr e : dropped) terms += Evaluator(state).magnitude(e);
    }
    margins.push_back({real(same_value * terms) - size, breach(what)});
  };
  for (const mechanics::Row& row : system.rows) {
    const std::string what = describe(system.model.constraints[row.constraint]);
    keep_zero(row.dropped, what);
    if (row.order > 0) margins.push_back({if_less(0, total_size(row.A.entries, states), 1, -1), breach(what)});
  }
  for (int i = 0; i < isize(system.servos); ++i)
    keep_zero(system.servos[i].dropped, mechanics::describe(system.model.servos[i]));
  return margins;
}

Margin margin_of_rank(Expr parameter, double value) {
  return {
      real(same_value * std::abs(value)) - make(Op::abs, {parameter - real(value)}),
      fmt::format(
          "constraints that are redundant at {} = {} are not so at other values: export the model again with it set",
          parameter.symbol().name, value)};
}

}  // namespace appell::exporting
