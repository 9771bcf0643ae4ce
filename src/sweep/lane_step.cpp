#include "sweep/lane_step.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "numerics/tableau.h"
#include "tape/lower.h"

namespace appell::sweep {
namespace {

using namespace algebra;
using simulation::Argument;

/// Over a step that holds a singular position, the determinant varies thirteenfold or more. A step in which it varies
/// by more than this gets such an error, so the run closes in until a margin is lost.
constexpr int widest_determinant = 6, error_near_singular = 10;

Expr datum(runtime::Workspace& workspace, const char* name) {
  const Expr symbol = make_symbol(name, Tier::datum, model::Role::other);
  workspace.place(symbol);
  return symbol;
}

Expr magnitude(Expr a) { return make(Op::abs, {a}); }
Expr greater(Expr a, Expr b) { return make(Op::max, {a, b}); }
Expr lesser(Expr a, Expr b) { return make(Op::min, {a, b}); }

Exprs data(runtime::Workspace& workspace, const char* name, int count, int& first) {
  first = isize(workspace.values);
  Exprs symbols;
  for (int i = 0; i < count; ++i) symbols.push_back(datum(workspace, name));
  return symbols;
}

class Stages {
 public:
  Stages(runtime::CompiledModel& compiled, const Equations& equations, Expr h, const Exprs& rates)
      : k{rates}, equations_(equations), t_(compiled.system.model.time), h_(h), y_(compiled.residual.state) {}

  const numerics::Tableau& tableau = numerics::dormand_prince_8();
  ExprMatrix k;

  /// Σ weights[s] k[s].
  [[nodiscard]] Exprs combined(const numerics::Vector& weights) const {
    Exprs sum(y_.size());
    for (int s = 0; s < isize(weights); ++s) {
      for (int i = 0; i < isize(sum) && weights[s] != 0; ++i) sum[i] += real(weights[s]) * k[s][i];
    }
    return sum;
  }

  /// The state of the next stage.
  [[nodiscard]] Exprs point() const {
    Exprs y = combined(tableau.a[k.size()]);
    for (int i = 0; i < isize(y); ++i) y[i] = y_[i] + h_ * y[i];
    return y;
  }

  /// Puts in the time of the next stage, and this state.
  [[nodiscard]] Rewriter at(const Exprs& y) const {
    std::map<Expr, Expr> values{{t_, t_ + real(tableau.c[k.size()]) * h_}};
    for (int i = 0; i < isize(y); ++i) values[y_[i]] = y[i];
    return Rewriter(values);
  }

  Rewriter add(const Exprs& y) {
    Rewriter there = at(y);
    k.push_back(each(there, equations_.rates));
    return there;
  }

  /// The terms of `numerics::DenseOutput`, after the last stage.
  Exprs dense_output(const Exprs& end) {
    while (k.size() < tableau.c.size()) add(point());
    const int n = isize(end);
    Exprs F(static_cast<std::size_t>(3) * n);
    for (int i = 0; i < n; ++i) {
      F[i] = end[i] - y_[i];
      F[n + i] = h_ * k[0][i] - F[i];
      F[2 * n + i] = 2 * F[i] - h_ * (k[0][i] + k[tableau.stages - 1][i]);
    }
    for (const numerics::Vector& weights : tableau.dense)
      append(F, each([&](Expr e) { return h_ * e; }, combined(weights)));
    return F;
  }

 private:
  const Equations& equations_;
  Expr t_, h_;
  const Exprs& y_;
};

/// As `numerics::RungeKutta` and `simulation::ErrorScale` measure it, but for the factor h. `at_end` puts in the end.
Expr error_of(const Stages& stages, const Exprs& allowed, Expr tolerance, const std::vector<Argument>& arguments,
              const Exprs& y, Rewriter& at_end) {
  const Exprs changes = each([](Expr) { return make_symbol("change", Tier::datum, model::Role::other); }, y);
  Derivative shift(y, changes);
  std::map<Expr, Expr> weights;  // of each linear form in the changes
  for (int i = 0; i < isize(y); ++i) weights[changes[i]] = 1 / allowed[i];
  for (const auto& [kind, value] : arguments) {
    const Expr form = kind == Argument::Kind::divisor ? 0 : at_end(shift(value));
    if (form.is_zero()) continue;
    const Expr weight = 1 / (kind == Argument::Kind::phase ? tolerance : tolerance * (1 + magnitude(at_end(value))));
    weights[form] = weights.contains(form) ? greater(weights[form], weight) : weight;
  }
  const auto measure = [&](const numerics::Vector& tableau_row) {
    const Exprs estimate = stages.combined(tableau_row);
    std::map<Expr, Expr> values;
    for (int i = 0; i < isize(y); ++i) values[changes[i]] = estimate[i];
    Rewriter put(values);
    Expr most = real(std::sqrt(std::numeric_limits<double>::min()));
    for (const auto& [form, weight] : weights) most = greater(most, magnitude(put(form)) * weight);
    return most;
  };
  const Expr a = measure(stages.tableau.error),
             b = real(numerics::coarse_weight) * measure(stages.tableau.coarse_error);
  return a * a / sqrt(a * a + b * b);
}

/// As `simulation::Arguments` does, with stages for samples. Each of `stages` puts one in, from the start to the end.
Expr strain_of(const std::vector<Argument>& arguments, std::vector<Rewriter>& stages) {
  constexpr std::array<int, 3> inner = {9, 6, 10};  // at 0.6, 0.25 and 0.86 of the step. A phase needs only the first
  Expr most;
  for (const auto& [kind, value] : arguments) {
    const bool is_phase = kind == Argument::Kind::phase;
    const Expr end = stages.back()(value);
    if (is_phase) {
      most = greater(most, greater(magnitude(end - value), magnitude(stages[inner[0]](value) - value)) *
                               real(1 / simulation::widest_phase));
      continue;
    }
    Expr low = lesser(value, end), high = greater(value, end);
    for (const int stage : inner)
      std::tie(low, high) = std::pair(lesser(low, stages[stage](value)), greater(high, stages[stage](value)));
    const Expr approach = real(simulation::widest_approach) * greater(0, greater(low, -high));
    most = greater(most, kind == Argument::Kind::narrow ? (high - low) / (real(simulation::widest_narrow) + approach)
                                                        : ratio(high - low, approach));
  }
  return most;
}

}  // namespace

LaneStep::LaneStep(runtime::CompiledModel& compiled, const Equations& equations, const simulation::Arguments& arguments,
                   bool with_dense_output) {
  runtime::Workspace& workspace = compiled.workspace;
  const Exprs& y = compiled.residual.state;
  const int n = isize(y);
  const Expr length = data(workspace, "h", 1, h)[0], tol = data(workspace, "tolerance", 1, tolerance)[0];
  const Exprs first_rates = data(workspace, "rate", n, rates), recents = data(workspace, "recent", n, recent),
              peaks = data(workspace, "peak", n, peak), starts = data(workspace, "start", n, start),
              floors = data(workspace, "floor", n, floor);

  Stages stages(compiled, equations, length, first_rates);
  const int last = stages.tableau.stages - 1;
  std::vector<Rewriter> at_stage;
  at_stage.push_back(zeroing({}));
  Expr low, high;
  for (int s = 1; s < last; ++s) {
    const Expr determinant = at_stage.emplace_back(stages.add(stages.point()))(equations.determinant);
    low = s == 1 ? determinant : lesser(low, determinant);
    high = s == 1 ? determinant : greater(high, determinant);
  }
  Exprs end = stages.point();
  for (const Exprs& projection : equations.projections) end = each(stages.at(end), projection);
  Rewriter& at_end = at_stage.emplace_back(stages.add(end));

  Exprs allowed, next_recents, next_peaks;
  for (int i = 0; i < n; ++i) {
    const Expr away = magnitude(end[i] - starts[i]);
    const Expr moved = i < isize(compiled.system.model.positions) ? away * real(0.5) : lesser(away, magnitude(end[i]));
    const Expr floor_here = floors[i] + real(simulation::storage_rounding) * magnitude(end[i]);
    next_recents.push_back(greater(
        moved, greater(real(simulation::size_fading) * recents[i], real(simulation::least_size_share) * peaks[i])));
    next_peaks.push_back(greater(peaks[i], moved));
    allowed.push_back(tol * next_recents[i] + floor_here);
  }

  Exprs results(state);
  const Expr strain = pow(strain_of(arguments.list(), at_stage), stages.tableau.error_order);
  results[error] = greater(length * error_of(stages, allowed, tol, arguments.list(), y, at_end), strain);
  results[error] =
      if_less(high, widest_determinant * low, results[error], greater(results[error], error_near_singular));
  results[ideal] = 1 / sqrt(sqrt(sqrt(results[error])));
  for (const Expr given : equations.margins) results[margin] = lesser(results[margin], at_end(given));
  for (const Exprs* part : {&end, &stages.k[last], &next_recents, &next_peaks}) append(results, *part);
  if (with_dense_output) append(results, stages.dense_output(end));
  tape = tape::lower(results, [&](Expr symbol) { return workspace.place(symbol); });
}

}  // namespace appell::sweep
