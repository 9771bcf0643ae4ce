#include "runtime/servos.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "mechanics/servo.h"
#include "runtime/samples.h"

namespace appell::runtime {
namespace {

using namespace algebra;
using mechanics::Programme;
using mechanics::Residual;
using mechanics::States;
using mechanics::System;

constexpr int max_root_passes = 60;
/// The share of an equation's terms, or of its first miss, to which it is solved.
constexpr double root_tolerance = 1e-14;
/// The share of its terms, or of its value away from the root, below which a value at the root is rounding.
constexpr double zero_at_root = 1e-10;
/// The servos' inputs take several sizes and both signs, since an input may saturate or have a dead zone.
constexpr std::array input_sizes = {1.0, 1e-4, -1.0, 1e4};

States sample_states(const model::Model& model) {
  const bool invented = !has_all_values(model);
  System numeric(model, {Purpose::computing, invented, false});
  Sampler sampler(numeric);
  States states;
  for (const double size : input_sizes) {
    Values state = generic_values(isize(states) + 1);
    try {
      state = sampler.random(isize(states) + 1);
    } catch (const Error&) {
      if (!invented) throw;  // invented lengths need not close a loop
    }
    states.emplace_back([state, size, inputs = mechanics::servo_inputs(model)](Expr symbol) {
      return state(symbol) * (std::count(inputs.begin(), inputs.end(), symbol) > 0 ? size : 1);
    });
  }
  return states;
}

/// A root of the equations near the state, by the method of Gauss and Newton; nothing if it finds none.
std::optional<Values> root_near(const Values& state, const Exprs& equations, const Exprs& variables) {
  const auto moved = std::make_shared<std::map<Expr, double>>();
  for (const Expr variable : variables) (*moved)[variable] = state(variable);
  Values values = [moved, state](Expr symbol) { return moved->contains(symbol) ? moved->at(symbol) : state(symbol); };
  const ExprMatrix slopes = jacobian(equations, variables);
  Matrix scaled = Matrix::Zero(isize(equations), isize(variables));
  Vector sides(equations.size()), first(equations.size()), step;
  RowSpace space;
  for (int pass = 0; pass < max_root_passes; ++pass) {
    Evaluator value(values);
    bool met = true;
    for (int i = 0; i < scaled.rows(); ++i) {
      const double miss = value(equations[i]);
      if (pass == 0) first[i] = std::abs(miss);
      met = met && std::abs(miss) <= root_tolerance * std::max(first[i], value.magnitude(equations[i]));
      double size = std::numeric_limits<double>::min();
      for (const Expr slope : slopes[i]) size = std::max(size, value.magnitude(slope));
      for (int j = 0; j < scaled.cols(); ++j) scaled(i, j) = value(slopes[i][j]) / size;
      sides[i] = size > std::numeric_limits<double>::min() ? -miss / size : 0;
    }
    if (met) return values;
    if (!all_finite(sides) || !scaled.allFinite()) break;
    space.factor(scaled);
    space.least_norm(sides, space.rank(), step);
    for (int j = 0; j < scaled.cols(); ++j) (*moved)[variables[j]] += step[j];
  }
  return std::nullopt;
}

/// The value at a root, or 0 if that is rounding. Each part that vanishes there is made exactly 0 first, because a
/// `sign` or a square root would magnify what is left of it.
double value_at_root(Expr e, const Values& root, const Values& away) {
  Evaluator here(root), there(away);
  Rewriter cleaned([&](Expr part) {
    const bool may_cancel = part.op() == Op::add || part.op() == Op::sub || part.op() == Op::symbol ||
                            part.op() == Op::sin || part.op() == Op::cos;
    if (!may_cancel || part.reads(tiers(Tier::bound))) return part;
    return std::abs(here(part)) <= zero_at_root * std::max(here.magnitude(part), std::abs(there(part))) ? Expr(0)
                                                                                                        : part;
  });
  const Expr left = cleaned(e);
  return std::abs(here(left)) <= zero_at_root * std::abs(there(left)) ? 0 : here(left);
}

Exprs dropped_slopes(const model::Model& model, const Programme& programme) {
  Exprs slopes;
  for (const Expr w : std::span(programme.derivatives).first(programme.derivatives.size() - 1))
    append(slopes, gradient(w, mechanics::servo_inputs(model)));
  ZeroTest is_zero;
  std::erase_if(slopes, std::ref(is_zero));
  return slopes;
}

void check_erugin_functions(const model::Model& model, const Residual& closed, const std::vector<Programme>& programmes,
                            const States& states) {
  Exprs equations, variables = closed.state, functions;
  for (const mechanics::Level& level : closed.levels) append(equations, level.residuals);
  for (const Programme& programme : programmes) {
    equations.insert(equations.end(), programme.derivatives.begin(), programme.derivatives.end() - 1);
    functions.push_back(programme.erugin);
  }
  if (std::all_of(functions.begin(), functions.end(), [](Expr e) { return e.is_zero(); })) return;
  if (!symbols_of(functions, tiers(Tier::acceleration, Tier::higher, Tier::multiplier, Tier::input)).empty()) {
    equations.insert(equations.end(), closed.balance.begin(), closed.balance.end() - closed.servos);
    append(equations, closed.constraints);
    for (const Programme& programme : programmes) equations.push_back(programme.derivatives.back());
    append(variables, closed.x);
    append(variables, closed.mu);
  }
  for (const Values& state : states) {
    const std::optional<Values> root = root_near(state, equations, variables);
    for (int i = 0; root && i < isize(functions); ++i) {
      const model::Servo& servo = model.servos[i];
      if (mechanics::is_left_open(model, servo)) continue;
      const double left = model.sources.at(servo.span, [&] { return value_at_root(functions[i], *root, state); });
      if (!(std::abs(left) > 0)) continue;
      throw model.sources.error(
          servo.span,
          fmt::format("the 'erugin' function of {} does not vanish on the programme: it is {:.3g} at one state where "
                      "what is held stays 0",
                      mechanics::describe(servo), left),
          programmes[i].derivatives.size() > 2
              ? "write it in w and its derivatives, where w is what is held, as in -2*k*w' - k^2*w"
              : "write it as a multiple of w, where w is what is held, as in -k*w");
    }
  }
}

}  // namespace

void settle_servos(System& system) {
  const model::Model& model = system.model;
  if (system.servos.size() == model.servos.size()) return;
  // With the parameters as symbols, what cancels is not first folded into a number of the size of rounding.
  System exact(model, {});
  const Residual open = make_residual(exact, nullptr, false);
  const States states = sample_states(model);
  const std::vector<Programme> programmes = mechanics::programmes(exact, open, states);
  for (int i = 0; i < isize(programmes); ++i) {
    const Exprs& w = programmes[i].derivatives;
    exact.servos.push_back({isize(w) - 1, w.back() - programmes[i].erugin,
                            Exprs(w.begin(), model.servos[i].erugin ? w.begin() : w.end() - 1),
                            dropped_slopes(model, programmes[i])});
  }

  const Residual closed = make_residual(exact, nullptr, false);
  std::optional<int> unsteered = unsteered_servo(closed, states[0]);
  for (int i = 1; unsteered && i < isize(states); ++i) {
    if (!unsteered_servo(closed, states[i])) unsteered.reset();
  }
  if (unsteered) {
    throw mechanics::cannot_steer(model, *unsteered, "at any state: the servos' equations do not decide it",
                                  "give each servo a programme and an input that are independent of the others', and "
                                  "let 'erugin' read only lower derivatives");
  }
  check_erugin_functions(model, closed, programmes, states);
  std::vector<mechanics::ServoRow> rows = exact.servos;
  const auto resolve = [&](Expr e) { return system.kinematics.resolve(e); };
  for (mechanics::ServoRow& row : rows)
    row = {row.order, resolve(row.f), each(resolve, row.start), each(resolve, row.dropped)};
  system.servos = rows;
}

}  // namespace appell::runtime
