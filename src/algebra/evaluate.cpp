#include "algebra/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "algebra/callee.h"
#include "algebra/integrand.h"
#include "algebra/quadrature.h"
#include "algebra/table.h"

namespace appell::algebra {
namespace {

/// A value vanishes if it is below this share of what the disturbance does to it: about 2,000 times its rounding.
constexpr double vanishing_share = 0.02;

/// The difference of two given numbers, as of a position from a far origin, is exact but for their own rounding. So
/// they count in its magnitude by this share alone.
constexpr double given_share = 1e-4;

/// The root of a square hides a kink: |x| is x on one side only. So each radicand's root takes a sign of its own, which
/// keeps only the identities that hold on both sides. That of 1 is the length of a unit vector, and stays positive.
double signed_root(double radicand, int seed) {
  const double size = std::abs(radicand);
  const long key = size > 0 && std::isfinite(size) ? std::lround(100 * std::log(size)) : 0;
  return key != 0 && scatter(seed, key) < 0.5 ? -std::sqrt(size) : std::sqrt(size);
}

/// An analytic stand-in for each operation: it keeps the identities that matter, and is nowhere flat or undefined.
double compute_generic(Op op, std::array<double, 4> args, int seed) {
  const auto [a, b, x, y] = args;
  const double share = 0.5 + 0.3 * std::sin(1 + std::atan(a - b));
  switch (op) {
    case Op::if_less:
    case Op::if_at_most: return share * x + (1 - share) * y;
    case Op::min: return share * a + (1 - share) * b;
    case Op::max: return share * b + (1 - share) * a;
    case Op::abs: return a * std::atan(a);
    case Op::sign: return std::atan(a);
    case Op::floor: return 0.7 * a - 0.3 * std::sin(1 + a);
    case Op::sqrt:
    case Op::norm: return signed_root(a, seed);
    case Op::log: return std::log(std::abs(a));
    case Op::pow:
      if (b == std::round(b)) return std::pow(a, b);
      return 2 * b == std::round(2 * b) ? std::pow(a, b - 0.5) * signed_root(a, seed) : std::pow(std::abs(a), b);
    case Op::asin:
    case Op::acos:
    case Op::sinh:
    case Op::cosh:
    case Op::tanh:
    case Op::exp: return compute(op, {a / (1 + std::abs(a))});
    default: return compute(op, args);
  }
}

/// The same for a table, with derivatives to match.
double generic_table(const Node& node, double x) {
  const double which = node.args[2].literal(), order = node.args[3].literal();
  double sum = order == 0 ? 2 : 0;
  for (const double k : {0.37, 0.83, 1.21})
    sum += 0.5 * std::pow(k, order) * std::sin(k * (x + 1 + which * k) + order * std::numbers::pi / 2);
  return sum;
}

double look_up(const Node& node, double x, double stretch) {
  const Lookup lookup = Lookup::of(node);
  return lookup.table->at(x, lookup.order, stretch);
}

}  // namespace

double Evaluator::integral(const Node& node) {
  const Expr s = node.args[0], f = node.args[3];
  const Exprs parts = fixed_parts(node);
  Expr h;
  const auto evaluator_at = [&](double at, double half) {
    Evaluator inner(
        [this, s, h, at, half](Expr symbol) { return symbol == s   ? at
                                                     : symbol == h ? half
                                                                   : values_(symbol); },
        {0, mode_.generic, mode_.true_parameters});
    for (const Expr part : parts) inner.memo_.set(part, memo_[part]);
    return inner;
  };
  const auto value_at = [&](Expr wanted, double at) { return evaluator_at(at, 0)(wanted); };
  const auto integrand = [&](double at) { return value_at(f, at); };
  const double a = memo_[node.args[1]], b = memo_[node.args[2]];
  if (mode_.generic != 0) return (b - a) * (0.4 * integrand(0.7 * a + 0.3 * b) + 0.6 * integrand(0.2 * a + 0.8 * b));
  std::vector<double> cuts;
  for (const Expr e : tables_along(s, f))
    Lookup::of(e.node()).table->add_crossings([&](double at) { return value_at(e.arg(0), at); }, a, b, cuts);
  const Exprs tests = resolution_tests(s, f);
  h = half_width(s);
  return quadrature(integrand, a, b, std::move(cuts), [&](double middle, double half) {
    Evaluator value = evaluator_at(middle, half);
    return std::ranges::any_of(tests, [&](Expr test) { return value(test) > 0; });
  });
}

double Evaluator::call(Expr e) {
  const Callee& callee = callee_of(e);
  const Exprs arguments = call_arguments(e);
  return Evaluator([&](Expr symbol) {
    const auto found = std::ranges::find(callee.variables, symbol);
    return found == callee.variables.end() ? values_(symbol) : memo_[arguments[found - callee.variables.begin()]];
  })(mode_.generic != 0 ? callee.stand_in : callee.definition);
}

bool Evaluator::is_generic(const Node& node) const {
  if (mode_.generic == 0 || node.tiers == 0) return false;
  if (!mode_.true_parameters) return true;
  constexpr Tiers moving = all_tiers & ~tiers(Tier::parameter, Tier::branch);
  return node.args[0].reads(moving) || node.args[1].reads(moving);
}

double Evaluator::operator()(Expr root) {
  walk(
      root, [&](Expr e) { return memo_.has(e); },
      [&](Expr e, const Node& node) {
        double value = 0;
        if (node.op <= Op::real) {
          value = e.literal();
        } else if (node.op == Op::pi) {
          value = std::numbers::pi;
        } else if (node.op == Op::symbol) {
          value = values_(e);
        } else if (node.op == Op::integral) {
          value = integral(node);
        } else if (node.op >= Op::call) {
          value = node.op == Op::call ? call(e) : 0;
        } else if (node.op == Op::table) {
          const double x = memo_[node.args[0]];
          value = is_generic(node) && !is_constant(e) ? generic_table(node, x) : look_up(node, x, memo_[node.args[1]]);
        } else {
          std::array<double, 4> args{};
          for (int i = 0; i < node.arity; ++i) args[i] = memo_[node.args[i]];
          value = node.op > Op::div && is_generic(node) ? compute_generic(node.op, args, mode_.generic)
                                                        : compute(node.op, args);
        }
        if (mode_.jitter != 0 && node.op != Op::number)
          value *= 1 + jitter_share * (2 * scatter(mode_.jitter, e.id()) - 1);
        memo_.set(e, value);
      });
  return memo_[root];
}

double Evaluator::magnitude(Expr root) {
  (*this)(root);
  walk(
      root, [&](Expr e) { return magnitudes_.has(e); },
      [&](Expr e, const Node& node) {
        const auto of = [&](int i) { return magnitudes_[node.args[i]]; };
        const double value = std::abs((*this)(e));
        double size = 0;
        switch (node.op) {
          case Op::neg: size = of(0); break;
          case Op::add:
          case Op::sub:
            size =
                std::max(of(0), of(1)) * (arity(node.args[0].op()) + arity(node.args[1].op()) == 0 ? given_share : 1);
            break;
          case Op::mul: size = of(0) * of(1); break;
          case Op::div: size = of(0) / std::abs((*this)(node.args[1])); break;
          case Op::pow: size = as_integer(node.args[1]).value_or(0) > 0 ? std::pow(of(0), of(1)) : 0; break;
          case Op::sin:
          case Op::cos: size = 1; break;
          default: break;
        }
        magnitudes_.set(e, std::isfinite(size) ? std::max(size, value) : value);
      });
  return magnitudes_[root];
}

double Probe::noise(Expr e) {
  double most = 0;
  for (Evaluator& disturbed : disturbed_) most = std::max(most, std::abs(disturbed(e) - plain_(e)));
  return most;
}

bool Probe::vanishes(Expr e) {
  const double value = plain_(e);
  return std::isfinite(value) && std::any_of(disturbed_.begin(), disturbed_.end(), [&](Evaluator& disturbed) {
           return std::abs(value) <= vanishing_share * std::abs(disturbed(e) - value);
         });
}

Values generic_values(std::uint64_t seed, Tiers stretched, double factor) {
  return [=](Expr symbol) {
    const auto raw = [seed](Expr e) { return 0.4 + scatter(seed, e.arg(0).id()); };
    for (const auto& q : Graph::current().unit_quaternions()) {
      if (std::find(q.begin(), q.end(), symbol) == q.end()) continue;
      return raw(symbol) / std::hypot(std::hypot(raw(q[0]), raw(q[1])), std::hypot(raw(q[2]), raw(q[3])));
    }
    return raw(symbol) * (symbol.reads(stretched) ? factor : 1);
  };
}

bool ZeroTest::operator()(Expr e) {
  if (e.is_literal()) return e.is_zero();
  // What is lost in rounding near 1 may show far from it, as x'/c does. There a probe may overflow, and says nothing.
  constexpr Tiers motion = tiers(Tier::velocity, Tier::acceleration, Tier::higher),
                  place = tiers(Tier::time, Tier::position, Tier::state);
  constexpr std::array<std::pair<Tiers, double>, 7> far = {
      {{motion, 1e4}, {motion, 1e8}, {motion, 1e12}, {motion, 1e-7}, {place, 1e3}, {place, 1e7}, {place, 1e-7}}};
  // Each probe has an even chance to see past a root's sign; without roots, any one near 1 all but decides.
  for (int i = 0, count = 2 + isize(far); i < count; ++i) {
    const auto stretch = i > 0 && i <= isize(far) ? far[i - 1] : std::pair<Tiers, double>(0, 1);
    if (i == isize(probes_)) probes_.emplace_back(generic_values(i + 1, stretch.first, stretch.second), i + 1);
    if (!probes_[i].vanishes(e) && (stretch.first == 0 || std::isfinite(probes_[i](e)))) return false;
    if (i > 0) continue;
    for (const Expr part : nodes_of({&e, 1})) {
      const bool root =
          part.op() == Op::sqrt || part.op() == Op::norm || (part.op() == Op::pow && !as_integer(part.arg(1)));
      if (root) count = 30;
    }
  }
  return true;
}

double constant_value(Expr e) {
  if (e.is_literal()) return e.literal();
  return Evaluator([](Expr) { return 0.0; })(e);
}

bool is_constant(Expr e) {
  if (e.reads(all_tiers & ~tiers(Tier::bound, Tier::branch))) return false;
  return !e.reads(tiers(Tier::bound)) || symbols_of(e, tiers(Tier::bound)).empty();
}

}  // namespace appell::algebra
