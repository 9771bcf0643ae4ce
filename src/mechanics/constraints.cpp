#include "mechanics/constraints.h"

#include <fmt/core.h>

#include <algorithm>

#include "algebra/evaluate.h"
#include "mechanics/parameters.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

constexpr Tiers motion = tiers(Tier::velocity, Tier::acceleration, Tier::higher);

int level_of(Expr symbol) { return symbol.symbol().primes + (model::role_of(symbol) == model::Role::turn ? 1 : 0); }

/// The positions, the velocities, the accelerations and so on, as they are asked for.
class LevelColumns {
 public:
  explicit LevelColumns(const model::Model& model) : model_(model) {}

  const Columns& operator[](int level) {
    if (!known_.contains(level)) known_.emplace(level, level == 0 ? model_.positions : derivatives_at(model_, level));
    return known_.at(level);
  }

 private:
  const model::Model& model_;
  std::map<int, Columns> known_;
};

/// Finds the highest derivative that truly occurs: one may cancel, as in the vertical row of a rolling disk.
/// Parameters that have values are judged at them.
void find_order(Row& row, LevelColumns& columns, Kinematics& kinematics, ZeroTest& is_zero,
                ParameterValues& at_values) {
  if (is_zero(row.f)) row.f = 0;
  for (const Expr symbol : symbols_of(row.f, motion)) row.order = std::max(row.order, level_of(symbol));
  const auto cleaned = [&](Expr e) { return is_zero(e) ? Expr(0) : e; };
  for (; row.order > 0; --row.order) {
    const Exprs top = columns[row.order].read_by({row.f});
    row.A = columns[row.order].gradient(row.f).through(cleaned);
    if (!row.A.entries.empty()) {
      const auto vanishes = [&](Expr e) { return e.reads(tiers(Tier::parameter)) && is_zero(at_values(e)); };
      if (std::ranges::all_of(row.A.entries, vanishes)) {
        append(row.dropped, row.A.entries);
        row.f = zeroing(top)(row.f);
        continue;
      }
      row.linear = is_affine(row.f, top);
      Rewriter at_zero = zeroing(top);
      if (row.linear) row.A = row.A.through(std::ref(at_zero));
      return;
    }
    const Expr without = zeroing(top)(row.f);
    if (!is_zero(without - row.f))
      throw Error("this constraint reads a derivative only to switch on it", "write it as a smooth equation");
    row.f = without;
  }
  const Exprs positions = columns[0].read_by({row.f});
  row.A = columns[1].weighted_gradient(kinematics.rates(positions), gradient(row.f, positions)).through(cleaned);
}

void check(const Row& row, const model::Model& model, Kinematics& kinematics, ZeroTest& is_zero) {
  if (row.order >= 3 && !row.linear) {
    throw Error(fmt::format("a constraint of order {} must be linear in its highest derivatives", row.order),
                "solve it for one of them, or differentiate it once more");
  }
  if (!row.f.reads(tiers(Tier::state))) return;
  const Exprs slope = gradient(row_at(row, row.level(), kinematics), derivatives_at(model, row.level()));
  for (int j = 0; j < isize(slope); ++j) {
    if (is_zero(slope[j] - row.A[j])) continue;
    throw Error("this constraint reads a state whose ode reads the motion that it constrains",
                "write the constraint on the rates instead");
  }
}

}  // namespace

Exprs derivatives_at(const model::Model& model, int level) {
  return each([level](Expr v) { return prime(v, level - 1); }, model.velocities);
}

bool is_affine(Expr f, const Exprs& symbols) {
  Rewriter at_zero = zeroing(symbols);
  return ZeroTest()(f - at_zero(f) - dot(each(at_zero, gradient(f, symbols)), symbols));
}

Expr row_at(const Row& row, int level, Kinematics& kinematics) {
  Expr f = row.f;
  for (int order = row.order; order < level; ++order) f = kinematics.rate(f);
  return f;
}

Expr row_gamma(const Row& row, const model::Model& model, Kinematics& kinematics) {
  const Exprs top = derivatives_at(model, row.level());
  const Expr f = row_at(row, row.level(), kinematics);
  return row.order == 2 && !row.linear ? algebra::dot(row.A, top) - f : -zeroing(top)(f);
}

std::vector<Row> constraint_rows(const model::Model& model, Kinematics& kinematics) {
  std::vector<Row> rows;
  ZeroTest is_zero;
  ParameterValues at_values(model, kinematics);
  LevelColumns columns(model);
  for (int index = 0; index < isize(model.constraints); ++index) {
    const model::Constraint& constraint = model.constraints[index];
    for (int i = 0; i < isize(constraint.values) && !constraint.is_switched; ++i) {
      const Tiers allowed = motion | tiers(Tier::time, Tier::position, Tier::state, Tier::input);
      Row row{index,
              kinematics.resolve(constraint.values[i], allowed, constraint.span, "a constraint"),
              constraint.multipliers[i],
              0,
              {},
              true,
              {}};
      model.sources.at(constraint.span, [&] {
        find_order(row, columns, kinematics, is_zero, at_values);
        check(row, model, kinematics, is_zero);
      });
      rows.push_back(std::move(row));
    }
  }
  int top = 2;
  for (const Row& row : rows) top = std::max(top, row.order);
  for (const Row& row : rows) {
    if (row.order == top || !row.f.reads(tiers(Tier::input))) continue;
    throw model.sources.error(
        model.constraints[row.constraint].span,
        fmt::format("this constraint may not read {}: it would take that input's derivative, and an input has none",
                    symbols_of(row.f, tiers(Tier::input))[0].symbol().name),
        fmt::format(
            "prescribe a motion with 'let', or write the constraint on the derivatives of order {}, as in x{} = a", top,
            std::string(top, '\'')));
  }
  return rows;
}

}  // namespace appell::mechanics
