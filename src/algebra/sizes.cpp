#include "algebra/sizes.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "algebra/table.h"

namespace appell::algebra {
namespace {

constexpr double unit_roundoff = std::numeric_limits<double>::epsilon() / 2;
constexpr Tiers with_origin = tiers(Tier::time, Tier::position, Tier::state);

bool is_fixed(Expr e) { return !e.reads(all_tiers & ~tiers(Tier::parameter, Tier::branch)); }

/// It is a sine or a cosine of half a turn, and has no origin.
bool is_euler_parameter(Expr symbol) {
  return std::ranges::any_of(Graph::current().unit_quaternions(),
                             [symbol](const auto& q) { return std::ranges::count(q, symbol) > 0; });
}

double table_amplitude(const Node& node) {
  const Lookup lookup = Lookup::of(node);
  const auto [low, high] =
      lookup.table->bounds(lookup.table->knots.front(), lookup.table->knots.back(), lookup.order, 0);
  return std::max(std::abs(low), std::abs(high));
}

}  // namespace

double Sizes::terms(Expr e) {
  const Size size = of(e);
  return std::max(std::abs(size.offset), size.rest);
}

double Sizes::amplitude(Expr e) {
  const Size size = of(e);
  return std::max(size.offset_moves ? 0 : std::abs(size.offset), size.rest_amplitude);
}

/// The argument that a choice passes on.
Expr Sizes::chosen(const Node& node) {
  const auto [a, b, x, y] = node.args;
  const bool less = node.op == Op::if_at_most ? value(a) <= value(b) : value(a) < value(b);
  if (node.op == Op::min || node.op == Op::max) return less == (node.op == Op::min) ? a : b;
  return less ? x : y;
}

/// Of what is neither a leaf nor linear.
Sizes::Size Sizes::of_term(Expr e, const Node& node) {
  const Expr a = node.args[0], b = node.args[1];
  const auto term = [&](double size, double firm) {
    const double own = std::abs(value(e));
    return Size{0, false, std::isfinite(size) ? std::max(size, own) : own, std::isfinite(firm) ? firm : 0};
  };
  switch (node.op) {
    case Op::mul: return term(terms(a) * terms(b), amplitude(a) * amplitude(b));
    case Op::div:
    case Op::ratio: return term(terms(a) / std::abs(value(b)), amplitude(a) / std::abs(value(b)));
    case Op::pow:
      if (!(value(b) > 0)) return term(0, 0);
      return term(std::pow(terms(a), value(b)), std::pow(amplitude(a), value(b)));
    case Op::sqrt:
    case Op::norm: return term(std::sqrt(terms(a)), std::sqrt(amplitude(a)));
    case Op::abs: return term(terms(a), amplitude(a));
    case Op::sin:
    case Op::cos:
    case Op::tan:
    case Op::asin:
    case Op::acos:
    case Op::atan2:
    case Op::log: return term(1, 1);
    case Op::table: return term(table_amplitude(node), 0);
    default: return term(0, 0);
  }
}

/// Independent errors add as squares. A sum of their sizes would grow by √2 with each turn along a chain.
double Sizes::carried_rounding(Expr e, const Node& node) {
  if (node.op == Op::sign || node.op == Op::floor || node.op == Op::integral) return 0;
  if (node.op == Op::table) {
    const Lookup lookup = Lookup::of(node);
    return std::abs(lookup.table->at(value(node.args[0]), lookup.order + 1)) * rounding(node.args[0]);
  }
  const Expr a = node.args[0], b = node.args[1];
  switch (node.op) {
    case Op::neg:
    case Op::abs:
    case Op::sin:
    case Op::cos: return rounding(a);
    case Op::add:
    case Op::sub: return std::hypot(rounding(a), rounding(b));
    case Op::mul: return std::hypot(rounding(a) * value(b), rounding(b) * value(a));
    default: break;
  }
  // A difference, unlike a slope, is finite at the foot of a root.
  double sum = 0;
  for (int i = 0; i < node.arity; ++i) {
    if (node.args[i].op() == Op::number) continue;
    std::array<double, 4> args{value(a), node.arity > 1 ? value(b) : 0};
    args[i] +=
        std::copysign(2 * rounding(node.args[i]), node.op == Op::asin || node.op == Op::acos ? -args[i] : args[i]);
    const double change = (compute(node.op, args) - value(e)) / 2;
    if (std::isfinite(change)) sum = std::hypot(sum, change);
  }
  return sum;
}

Sizes::Size Sizes::of(Expr root) {
  if (sizes_.has(root)) return sizes_[root];
  value_(root);
  walk(
      root, [&](Expr e) { return sizes_.has(e); },
      [&](Expr e, const Node& node) {
        if (is_switch(node.op) && node.op >= Op::min) return sizes_.set(e, of(chosen(node)));
        const double own = value(e);
        const Expr a = node.args[0], b = node.args[1];
        const auto times = [&](Expr part, double factor, double factor_terms) {
          const Size size = of(part);
          return Size{size.offset * factor, size.offset_moves, size.rest * factor_terms,
                      size.rest_amplitude * factor_terms};
        };
        Size size;
        if (node.op <= Op::symbol) {
          size = is_fixed(e) || e.reads(with_origin) ? Size{own, !is_fixed(e)} : Size{0, false, std::abs(own)};
          if (node.op == Op::symbol && is_euler_parameter(e)) size = {0, false, 1, 1};
        } else if (node.op == Op::neg) {
          size = times(a, -1, 1);
        } else if (node.op == Op::add || node.op == Op::sub) {
          const Size x = of(a), y = times(b, node.op == Op::add ? 1 : -1, 1);
          size = {x.offset + y.offset, x.offset_moves || y.offset_moves, std::max(x.rest, y.rest),
                  std::max(x.rest_amplitude, y.rest_amplitude)};
        } else if (is_fixed(e)) {
          size = {own};
        } else if (node.op == Op::mul && (is_fixed(a) || is_fixed(b))) {
          size = is_fixed(a) ? times(b, value(a), terms(a)) : times(a, value(b), terms(b));
        } else if (node.op == Op::div && is_fixed(b)) {
          size = times(a, 1 / value(b), 1 / std::abs(value(b)));
        } else {
          size = of_term(e, node);
        }
        const double error = std::hypot(unit_roundoff * own, node.op > Op::symbol ? carried_rounding(e, node) : 0);
        size.rounding = std::isfinite(error) ? error : 0;
        sizes_.set(e, size);
      });
  return sizes_[root];
}

/// The change of argument i that changes the node by `span`, or that meets a limit. It may be infinite, 0 or no number.
double Sizes::span_of_argument(const Node& node, int i, double span, Limits limits) {
  const Expr a = node.args[0], b = node.args[1];
  const auto limit = [&](double size) { return limits == Limits::functions ? size : INFINITY; };
  const auto power = [&](double n) {
    return limits == Limits::slopes ? span / (n * std::pow(terms(a), n - 1)) : std::pow(span, 1 / n);
  };
  switch (node.op) {
    case Op::neg:
    case Op::add:
    case Op::sub:
    case Op::abs:
    case Op::min:
    case Op::max: return span;
    case Op::if_less:
    case Op::if_at_most: return i < 2 ? INFINITY : span;
    case Op::sign:
    case Op::integral: return INFINITY;
    case Op::mul: return a == b ? power(2) : span / terms(i == 0 ? b : a);
    case Op::div:
    case Op::ratio: return i == 0 ? span * std::abs(value(b)) : limit(terms(b));
    case Op::pow:
      if (i == 1) return limit(1);
      return as_integer(b).value_or(0) > 0 ? power(value(b)) : limit(terms(a));
    case Op::sqrt:
    case Op::norm:
    case Op::log: return limit(terms(a));
    case Op::atan2: return limit(std::hypot(terms(a), terms(b)));
    case Op::sin:
    case Op::cos:
    case Op::tan: return limits == Limits::slopes ? INFINITY : 1;
    case Op::table: return limit(Lookup::of(node).table->span());
    default: return limit(1);
  }
}

std::map<Expr, double> Sizes::spans(const Exprs& roots, const std::vector<double>& changes, Limits limits) {
  Memo<double> found;
  const auto ask = [&](Expr e, double span) {
    if (span > 0 && std::isfinite(span) && (!found.has(e) || span < found[e])) found.set(e, span);
  };
  for (int i = 0; i < isize(changes); ++i) ask(roots[i], changes[i]);
  std::map<Expr, double> result;
  const Exprs nodes = nodes_of(roots, {all_tiers & ~tiers(Tier::parameter, Tier::branch)});
  for (auto e = nodes.rbegin(); e != nodes.rend(); ++e) {
    const Node node = e->node();
    const double span = found.has(*e) ? found[*e] : INFINITY;
    if (node.op == Op::symbol && found.has(*e)) result[*e] = span;
    // A product passes on no span unless it has one, so its factors need no evaluating.
    if (node.op <= Op::mul && !found.has(*e)) continue;
    for (int i = 0; i < node.arity; ++i) {
      if (!is_fixed(node.args[i])) ask(node.args[i], span_of_argument(node, i, span, limits));
    }
  }
  return result;
}

}  // namespace appell::algebra
