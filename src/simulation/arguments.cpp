#include "simulation/arguments.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace appell::simulation {
namespace {

using namespace algebra;
using Kind = Argument::Kind;

constexpr Tiers moving = tiers(Tier::time, Tier::position, Tier::velocity, Tier::state);
/// An argument counts as blurred up to this many times what the allowed error does to it.
constexpr double blur_margin = 100;

Exprs dynamics_of(const CompiledModel& compiled) {
  const mechanics::Residual& residual = compiled.residual;
  Exprs all = residual.rates;
  if (residual.solved) append(all, residual.solved->accelerations);
  append(all, residual.balance);
  append(all, residual.constraints);
  for (const mechanics::Level& level : residual.levels) append(all, level.residuals);
  return all;
}

/// What the model's author wrote. The dynamics also divides by its pivots, which hide nothing.
Exprs formulas_of(mechanics::System& system) {
  const model::Model& model = system.model;
  Exprs given;
  for (const model::Frame& frame : model.frames) {
    append(given, frame.at);
    for (const model::Turn& turn : frame.rotate) given.push_back(turn.angle);
  }
  for (const model::Quantity& energy : model.kinetic) append(given, energy.values);
  for (const model::Variable& state : model.states) given.push_back(prime(state.symbol));
  Exprs all = each([&](Expr e) { return system.kinematics.resolve(e); }, given);
  all.push_back(system.potential);
  for (const mechanics::MassElement& element : system.elements)
    all.push_back(element.is_lagrangian ? element.T : element.mass);
  append(all, system.gravity);
  for (const model::Load& load : system.loads) append(all, load.efforts);
  for (const mechanics::Row& row : system.rows) all.push_back(row.f);
  for (const mechanics::ServoRow& servo : system.servos) all.push_back(servo.f);
  return all;
}

/// Visits each node that moves, with an expression that is above 0 while some branch that reads it is taken.
template <class Visit>
void visit_taken(const Exprs& roots, Visit visit) {
  Memo<Expr> taken;
  const auto mark = [&](Expr e, Expr when) {
    const bool adds = taken.has(e) && taken[e] != when;
    taken.set(e, !adds ? when : taken[e].is_one() || when.is_one() ? 1 : taken[e] + when);
  };
  for (const Expr root : roots) mark(root, 1);
  const Exprs nodes = nodes_of(roots, {moving | tiers(Tier::input)});
  for (auto e = nodes.rbegin(); e != nodes.rend(); ++e) {
    const Node node = e->node();
    const Expr when = taken[*e];
    const bool is_held = node.op == Op::if_less && !gap_of(*e).reads(~tiers(Tier::datum));
    for (int i = 0; i < node.arity; ++i) {
      const bool chooses = is_held && i >= 2;
      mark(node.args[i], chooses ? if_less(node.args[0], node.args[1], i == 2 ? when : 0, i == 2 ? 0 : when) : when);
    }
    visit(node, when);
  }
}

/// A product is small where a factor is. A factor may change its sign, and that is a pole or a kink but no bump.
Exprs factors_of(Expr root) {
  Exprs factors, pending = {root};
  std::set<Expr> seen;
  while (!pending.empty()) {
    const Expr e = pending.back();
    pending.pop_back();
    if (!e.reads(moving) || !seen.insert(e).second) continue;
    const Op op = e.op();
    if (op == Op::mul) pending.push_back(e.arg(1));
    if (op == Op::mul || op == Op::div || op == Op::neg || op == Op::sqrt || op == Op::norm || op == Op::pow) {
      pending.push_back(e.arg(0));
    } else if (op != Op::exp && op != Op::cosh) {
      factors.push_back(e);
    }
  }
  return factors;
}

Exprs arguments_of(const Node& node, Kind kind) {
  const auto [a, b, x, y] = node.args;
  switch (node.op) {
    case Op::sin:
    case Op::cos:
    case Op::tan: return kind == Kind::phase ? Exprs{a} : Exprs{};
    case Op::exp:
    case Op::tanh:
    case Op::atan:
    case Op::sinh:
    case Op::cosh: return kind == Kind::narrow ? Exprs{a} : Exprs{};
    case Op::div:
    case Op::ratio: return kind == Kind::divisor ? factors_of(b) : Exprs{};
    case Op::sqrt:
    case Op::norm:
    case Op::log: return kind == Kind::divisor ? factors_of(a) : Exprs{};
    case Op::atan2: return kind == Kind::divisor ? Exprs{a * a + b * b} : Exprs{};
    case Op::pow:
      if (b.reads(moving)) return kind == Kind::narrow ? Exprs{b * make(Op::log, {a})} : Exprs{};
      // A high power of a cosine is a spike, and is narrow as the exponential of its logarithm is.
      if (constexpr long high = 8; as_integer(b).value_or(0) >= high && (a.op() == Op::cos || a.op() == Op::sin))
        return kind == Kind::phase ? Exprs{a.arg(0) * real(std::sqrt(b.literal() / 2))} : Exprs{};
      return kind == Kind::divisor && as_integer(b).value_or(-1) < 0 ? factors_of(a) : Exprs{};
    default: return {};
  }
}

double widest(Kind kind, double low, double high) {
  const double distance = std::max({0.0, low, -high});
  if (kind == Kind::phase) return widest_phase;
  if (kind == Kind::narrow) return widest_narrow + widest_approach * distance;
  return distance > 0 ? widest_approach * distance : INFINITY;
}

}  // namespace

Arguments::Arguments(CompiledModel& compiled, const Exprs& watched) : workspace_(&compiled.workspace) {
  std::set<std::pair<Kind, Expr>> found;
  const auto collect = [&](Exprs roots, std::initializer_list<Kind> kinds) {
    append(roots, watched);
    visit_taken(each([&](Expr e) { return workspace_->prepared(e); }, roots), [&](const Node& node, Expr when) {
      for (const Kind kind : kinds) {
        for (const Expr u : arguments_of(node, kind)) {
          if (!u.reads(moving)) continue;
          const bool is_known = !workspace_->reads_unknowns(u) && symbols_of(u, tiers(Tier::bound)).empty();
          if (is_known) found.emplace(kind, when.is_one() ? u : if_less(0, when, u, 0));
          complete_ = complete_ && (is_known || !u.reads(tiers(Tier::time, Tier::position)));
        }
      }
    });
  };
  collect(dynamics_of(compiled), {Kind::phase, Kind::narrow});
  collect(formulas_of(compiled.system), {Kind::divisor});
  if (found.empty()) return;

  const Exprs changes =
      each([](Expr) { return make_symbol("change", Tier::datum, model::Role::other); }, compiled.residual.state);
  first_change_ = isize(workspace_->values);
  for (const Expr change : changes) workspace_->place(change);
  Exprs results;
  for (const auto& [kind, value] : found) {
    list_.push_back({kind, value});
    results.push_back(value);
    only_phases_ = only_phases_ && kind == Kind::phase;
    shifts_ = shifts_ || (kind != Kind::divisor && value.reads(moving & ~tiers(Tier::time)));
  }
  values_ = workspace_->compile_lazily(results);
  append(results, each(Derivative(compiled.residual.state, changes), results));
  slopes_ = workspace_->compile_lazily(results);
}

const double* Arguments::slopes(double t, const Vector& y, const Vector& change) {
  workspace_->load(t, y);
  std::ranges::copy(change, workspace_->values.begin() + first_change_);
  return slopes_(workspace_->values.data());
}

double Arguments::strain(const DenseOutput& step, const Vector& blur) {
  const int count = isize(list_), intervals = only_phases_ ? 2 : 4;
  if (count == 0) return 0;
  low_.assign(count, INFINITY);
  high_.assign(count, -INFINITY);
  for (int k = 0; k <= intervals; ++k) {
    const double t = step.t + step.h * k / intervals;
    step.at(t, point_);
    workspace_->load(t, point_);
    const double* value = values_(workspace_->values.data());
    for (int i = 0; i < count; ++i)
      std::tie(low_[i], high_[i]) = std::pair(std::min(low_[i], value[i]), std::max(high_[i], value[i]));
  }
  double most = 0;
  const double* blurs = nullptr;
  for (int i = 0; i < count; ++i) {
    const double spread = high_[i] - low_[i], strain = spread / widest(list_[i].kind, low_[i], high_[i]);
    if (strain > 1 && blurs == nullptr) blurs = slopes(step.t + step.h, point_, blur) + count;
    const bool is_blurred = strain > 1 && list_[i].kind == Kind::divisor && spread <= blur_margin * std::abs(blurs[i]);
    if (strain > most && !is_blurred) most = strain;
  }
  return most;
}

double Arguments::shift(double t, const Vector& y, const Vector& change) {
  if (!shifts_) return 0;
  const double *value = slopes(t, y, change), *slope = value + list_.size();
  double most = 0;
  for (int i = 0; i < isize(list_) && list_[i].kind != Kind::divisor; ++i)
    most = std::max(most, std::abs(slope[i]) / (list_[i].kind == Kind::phase ? 1 : 1 + std::abs(value[i])));
  return most;
}

}  // namespace appell::simulation
