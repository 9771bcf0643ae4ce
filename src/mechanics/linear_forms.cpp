#include "mechanics/linear_forms.h"

#include <algorithm>

#include "mechanics/elimination.h"
#include "mechanics/on_motion.h"
#include "mechanics/variational.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

class Point {
 public:
  Point(System& system, const Residual& residual, const Values& numbers, bool at_rest)
      : system_(system), numbers_(numbers), known_{{system.model.time, 0}} {
    for (int order = 0; order < isize(residual.levels); ++order) {
      const Level& level = residual.levels[order];
      if (order == 1 && at_rest) {
        for (const Expr v : level.variables) known_[v] = 0;
      } else if (order == 1 && level.linear) {
        solve_rates(level);
      } else {
        take(level.variables, level.residuals, !at_rest);
      }
    }
    for (const model::Variable& state : system.model.states) take({state.symbol}, {}, !at_rest);
  }

  [[nodiscard]] const std::map<Expr, Expr>& known() const { return known_; }

 private:
  /// An attitude is put in only where it is the identity; else its Euler parameters stay symbols.
  Expr stated(Expr symbol) {
    const model::Model& model = system_.model;
    if (model::role_of(symbol) == model::Role::euler) {
      const auto [role, index, part] = symbol.symbol().tag;
      return model.attitudes[index].start == identity() ? Expr(part == 0 ? 1 : 0) : symbol;
    }
    return model.starts.contains(symbol) ? system_.kinematics.resolve(model.starts.at(symbol).value) : 0;
  }

  /// Held values; and guesses too, if they satisfy the equations whatever the parameters are.
  void take(const Exprs& variables, const Exprs& equations, bool with_guesses) {
    std::map<Expr, Expr> all = known_;
    for (const Expr symbol : variables) {
      all[symbol] = stated(symbol);
      if (is_held(system_.model, symbol)) known_[symbol] = all[symbol];
    }
    const Exprs misses = each(Rewriter(all), equations);
    ZeroTest is_zero;
    if (with_guesses && std::all_of(misses.begin(), misses.end(), std::ref(is_zero))) known_ = all;
  }

  /// The constraints, then the stated speeds and rates, the held ones first, as far as they agree with the point.
  void solve_rates(const Level& level) {
    Rewriter placed(known_), at_rest = zeroing(level.variables);
    Elimination elimination(numbers_);
    const auto add = [&](Expr equation) {
      const Expr e = placed(equation);
      elimination.add(gradient(e, level.variables), {-at_rest(e)}, [](int, Expr) { return 0; });
    };
    for (const Expr equation : level.residuals) add(equation);
    std::vector<std::pair<Expr, Expr>> meanings;
    for (int i = 0; i < isize(system_.speeds); ++i) {
      const Expr u = system_.model.speeds[i].symbol;
      if (system_.model.starts.contains(u)) meanings.emplace_back(u, system_.speeds[i]);
    }
    for (const Expr v : level.variables) meanings.emplace_back(v, v);
    std::stable_partition(meanings.begin(), meanings.end(),
                          [&](const auto& each) { return is_held(system_.model, each.first); });
    Evaluator value(numbers_);
    for (const auto& [symbol, meaning] : meanings) {
      const Expr miss = meaning - stated(symbol);
      constexpr double met_share = 1e-9;
      if (std::abs(value(miss)) <= met_share * value.magnitude(miss)) add(miss);
    }
    const Exprs rates = elimination.solve(0, level.variables);
    for (int j = 0; j < isize(rates); ++j) known_[level.variables[j]] = rates[j];
  }

  System& system_;
  const Values& numbers_;
  std::map<Expr, Expr> known_;
};

}  // namespace

std::map<Expr, Expr> stated_point(System& system, const Values& point, bool at_rest) {
  return Point(system, make_levels(system), point, at_rest).known();
}

ExprMatrix linear_forms(System& system, const std::vector<int>& independent, const Values& point, bool at_rest) {
  const Residual residual = make_residual(system, nullptr, false);
  Exprs outputs;
  for (const model::Quantity& output : system.model.outputs) {
    for (const Expr e : output.values)
      outputs.push_back(system.model.sources.at(output.span, [&] { return system.kinematics.resolve(e); }));
  }
  OnMotion on_motion(system, point);
  const Variational changes(system, residual, outputs, std::ref(on_motion));
  Rewriter placed(Point(system, residual, point, at_rest).known());

  // The change of the state that keeps the constraints, with one side for each independent variable.
  const int n = isize(independent);
  Elimination elimination(point);
  const auto add = [&](Expr change, int side) {
    Exprs sides(n);
    if (side >= 0) sides[side] = 1;
    elimination.add(gradient(placed(change), changes.dy), sides, [](int, Expr entry) { return entry.is_literal(); });
  };
  Exprs rows;
  for (int k = 0; k < n; ++k) {
    add(changes.variables[independent[k]].change, k);
    rows.push_back(changes.variables[independent[k]].rate_change);
  }
  for (const Expr change : changes.level_changes) add(change, -1);
  append(rows, changes.output_changes);
  rows = each(placed, rows);

  ExprMatrix result(rows.size());
  ZeroTest is_zero;
  for (int k = 0; k < n + isize(changes.du); ++k) {
    Derivative along =
        k < n ? Derivative(changes.dy, elimination.solve(k, Exprs(changes.dy.size()))) : Derivative(changes.du[k - n]);
    for (int i = 0; i < isize(rows); ++i) result[i].push_back(is_zero(along(rows[i])) ? 0 : along(rows[i]));
  }
  return result;
}

}  // namespace appell::mechanics
