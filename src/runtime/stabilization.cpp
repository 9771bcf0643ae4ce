#include "runtime/stabilization.h"

#include <algorithm>
#include <cmath>

#include "algebra/derivative.h"
#include "algebra/table.h"
#include "runtime/factors.h"
#include "runtime/projection.h"

namespace appell::runtime {
namespace {

using namespace algebra;

/// With SciPy's defaults, a pendulum that swings from 172° keeps its rod to 1.2% at a gain of 1, and to 0.2% at 2.
constexpr int pull_gain = 2;
/// The share by which the diagonal of J Jᵀ grows, so that redundant rows and singular positions need no choice of rank.
constexpr double pull_damping = 1e-8;
/// The square of a row's length, in its natural size, below which the row counts as vanishing.
constexpr double vanishing_square = 1e-12;

/// A pure number that changes by about 1 while this function runs through its course, or 0 if it has none.
Expr phase_of(Expr e) {
  switch (e.op()) {
    case Op::sin:
    case Op::cos: return e.arg(0);
    case Op::atan:
    case Op::atan2:
    case Op::tanh: return e;
    case Op::exp: return make(Op::tanh, {e});
    case Op::table: {
      const Lookup lookup = Lookup::of(e.node());
      const auto [low, high] = lookup.table->bounds(lookup.table->knots.front(), lookup.table->knots.back(), 0, 0);
      return lookup.order == 0 && high > low ? e * real(2 / (high - low)) : 0;
    }
    default: return 0;
  }
}

/// It stays out of switches and integrals, whose parts may have no value by themselves.
Exprs phases_of(Exprs pending) {
  Memo<bool> seen;
  Exprs phases;
  while (!pending.empty()) {
    const Expr e = pending.back();
    pending.pop_back();
    if (seen.has(e) || is_switch(e.op()) || e.op() == Op::integral) continue;
    seen.set(e, true);
    phases.push_back(phase_of(e));
    const Node node = e.node();
    pending.insert(pending.end(), node.args.begin(), node.args.begin() + node.arity);
  }
  std::sort(phases.begin(), phases.end());
  phases.erase(std::unique(phases.begin(), phases.end()), phases.end());
  return phases;
}

/// Gathers ω as a sum of fourth powers, which is smooth and near the greatest of its terms.
class TurningRate {
 public:
  TurningRate(const mechanics::Residual& residual, Expr time)
      : by_time_(preceded(time, residual.state), preceded(1, residual.rates)),
        by_acceleration_(residual.levels[1].variables,
                         Exprs(residual.rates.begin() + isize(residual.levels[0].variables), residual.rates.end())) {}

  /// A vector whose changes count beside a length of this square.
  void add(const Exprs& vector, Expr square) {
    const Exprs first = each(by_time_, vector), second = each(by_acceleration_, first);
    const Expr turning = dot(first, first) / square;
    fourth_power_ += turning * turning + dot(second, second) / square;
  }

  [[nodiscard]] Expr value() const { return make(Op::norm, {make(Op::norm, {fourth_power_})}); }

 private:
  static Exprs preceded(Expr first, Exprs rest) {
    rest.insert(rest.begin(), first);
    return rest;
  }

  Derivative by_time_, by_acceleration_;
  Expr fourth_power_ = 0;
};

/// The nearest below, so that scaling by it is exact.
Expr power_of_two(double size) { return pow(2, std::ilogb(size)); }

}  // namespace

Exprs stabilization(const mechanics::Residual& residual, Expr time, const Values& start) {
  TurningRate rate(residual, time);
  Evaluator value(start);
  Exprs steps, all_residuals;  // −d
  for (const mechanics::Level& level : residual.levels) {
    const int n = isize(level.variables);
    if (level.residuals.empty()) {
      steps.resize(steps.size() + n);
      continue;
    }
    const Scaling scaling(level.jacobian, level.variables, start,
                          inertias_of(residual, level.variables, std::ref(value)));
    Derivative by_lower_steps(Exprs(residual.state.begin(), residual.state.begin() + isize(steps)), steps);
    ExprMatrix J = dense(level.jacobian);
    Exprs misses;
    for (int i = 0; i < isize(J); ++i) {
      const Expr scale = 1 / power_of_two(scaling.sizes[i]);
      for (int j = 0; j < n; ++j) J[i][j] = J[i][j] * (scale * power_of_two(scaling.units[j]));
      misses.push_back(scale * (level.residuals[i] + by_lower_steps(level.residuals[i])));
    }
    ExprMatrix gram = row_products(J, J);
    for (int i = 0; i < isize(J); ++i) {
      gram[i][i] = real(1 + pull_damping) * gram[i][i] + real(vanishing_square);
      rate.add(J[i], gram[i][i]);
    }
    const Exprs step = less_rows(Exprs(n), J, SymbolicFactors(gram).solve(misses));
    for (int j = 0; j < n; ++j) steps.push_back(power_of_two(scaling.units[j]) * step[j]);
    append(all_residuals, level.residuals);
  }
  for (const Expr phase : phases_of(all_residuals)) rate.add({phase}, 1);
  steps.resize(residual.state.size());
  const Expr decay = pull_gain * rate.value();
  return each([decay](Expr step) { return decay * step; }, steps);
}

}  // namespace appell::runtime
