#include "algebra/identities.h"

#include <cmath>

#include "algebra/evaluate.h"

namespace appell::algebra {
namespace {

constexpr long most_multiple = 8;
/// The search for idle positions evaluates all nodes once for each position.
constexpr std::size_t most_idle_work = 2'000'000;

/// Parts are compared if their values at one point differ by less than this share; and not at all past so many nodes.
constexpr double like_value_share = 1e-12;
constexpr std::size_t most_nodes_to_merge = 20'000;

Expr of_inverse(Expr e) {
  const bool is_multiple = e.arg(0).op() == Op::mul;
  const long n = is_multiple ? as_integer(e.arg(0).arg(0)).value_or(0) : 1;
  const Expr angle = is_multiple ? e.arg(0).arg(1) : e.arg(0);
  if (n < 1 || n > most_multiple || angle.op() < Op::asin || angle.op() > Op::atan2) return e;
  Expr s = sin(angle), c = cos(angle);
  if (angle.op() >= Op::atan) {
    const Expr y = angle.arg(0), x = angle.op() == Op::atan ? 1 : angle.arg(1), length = sqrt(x * x + y * y);
    std::tie(s, c) = std::pair(y / length, x / length);
  }
  Expr sine = s, cosine = c;
  for (long k = 1; k < n; ++k) std::tie(sine, cosine) = std::pair(sine * c + cosine * s, cosine * c - sine * s);
  return e.op() == Op::sin ? sine : e.op() == Op::cos ? cosine : sine / cosine;
}

Exprs divisors_in(const Exprs& nodes) {
  Exprs divisors;
  for (const Expr e : nodes) {
    if (e.op() == Op::div || e.op() == Op::ratio) divisors.push_back(e.arg(1));
  }
  return divisors;
}

/// Symbols that change together, and simple values for them to try in turn.
struct Idler {
  Exprs symbols;
  ExprMatrix values;
};

std::vector<Idler> possible_idlers(Exprs positions) {
  std::vector<Idler> idlers;
  for (const auto& q : Graph::current().unit_quaternions()) {
    const Exprs parts(q.begin(), q.end());
    if (std::erase_if(positions, [&](Expr e) { return contains(parts, e); }) > 0)
      idlers.push_back({parts, {{1, 0, 0, 0}, each([](Expr e) { return e / 9; }, Exprs{2, 4, 5, 6})}});
  }
  for (const Expr q : positions) idlers.push_back({{q}, {{0}, {pi() / 2}, {make(Op::asin, {Expr(3) / 5})}}});
  return idlers;
}

}  // namespace

Rewriter with_plain_angles() {
  return Rewriter([is_zero = std::make_shared<ZeroTest>()](Expr e) {
    if (e.op() == Op::norm && (*is_zero)(e.arg(0) - 1)) return Expr(1);
    return e.op() >= Op::sin && e.op() <= Op::tan ? of_inverse(e) : e;
  });
}

Rewriter without_set_squares() {
  return Rewriter([](Expr e) {
    if (e.op() != Op::sin && e.op() != Op::cos) return e;
    const Expr angle = e.arg(0), offset = zeroing(symbols_of(angle))(angle), s = sin(offset), c = cos(offset);
    const bool exact = std::ranges::none_of(nodes_of({&s, 1}),
                                            [](Expr part) { return part.op() == Op::sin || part.op() == Op::real; });
    if (!exact || s.is_zero() || c.is_zero()) return e;
    const Expr rest = angle - offset;
    return e.op() == Op::sin ? sin(rest) * c + cos(rest) * s : cos(rest) * c - sin(rest) * s;
  });
}

Exprs without_idle_positions(Exprs expressions) {
  const Exprs nodes = nodes_of(expressions);
  const std::vector<Idler> idlers = possible_idlers(symbols_of(divisors_in(nodes), tiers(Tier::position)));
  if (nodes.size() * idlers.size() > most_idle_work) return expressions;
  const Values here = generic_values(1), elsewhere = generic_values(2);
  const Exprs given = expressions;
  Probe probe(here, 1);
  ZeroTest is_zero;
  for (const Idler& idler : idlers) {
    Evaluator moved([&](Expr symbol) { return contains(idler.symbols, symbol) ? elsewhere(symbol) : here(symbol); },
                    {0, 1});
    std::deque<Rewriter> trials;
    for (const Exprs& values : idler.values) trials.push_back(replacing(idler.symbols, values));
    for (int i = 0; i < isize(given); ++i) {
      if (!(std::abs(moved(given[i]) - probe(given[i])) <= probe.noise(given[i]))) continue;
      for (Rewriter& put : trials) {
        const Expr simple = put(expressions[i]);
        if (!is_zero(simple - expressions[i])) continue;
        if (std::ranges::count(nodes_of({&simple, 1}), idler.values.back()[0]) == 0 || idler.symbols.size() > 1)
          expressions[i] = simple;
        break;
      }
    }
  }
  return expressions;
}

Exprs with_equal_parts_merged(const Exprs& expressions) {
  const Exprs nodes = nodes_of(expressions);
  if (nodes.size() > most_nodes_to_merge) return expressions;
  Evaluator value(generic_values(1), {0, 1});
  ZeroTest is_zero;
  std::multimap<double, Expr> seen = {{1, 1}};
  for (const Expr e : nodes) {
    if (e.op() == Op::symbol) seen.emplace(std::abs(value(e)), e);
  }
  Rewriter merge([&](Expr e) -> Expr {
    if (e.node().arity == 0 || e.op() == Op::pair || e.op() == Op::neg || e.reads(tiers(Tier::bound))) return e;
    const double size = std::abs(value(e));
    if (!std::isfinite(size)) return e;
    if (size <= like_value_share * value.magnitude(e) && is_zero(e)) return 0;
    const auto end = seen.upper_bound(size * (1 + like_value_share));
    for (auto like = seen.lower_bound(size * (1 - like_value_share)); like != end; ++like) {
      const Expr other = value(like->second) * value(e) < 0 ? -like->second : like->second;
      if (other == e || is_zero(other - e)) return other;
    }
    seen.emplace(size, e);
    return e;
  });
  return each(merge, expressions);
}

bool divides_by_waves(const Exprs& expressions) {
  Memo<bool> waves;
  for (const Expr e : nodes_of(expressions)) {
    const Node node = e.node();
    if ((node.op == Op::div || node.op == Op::ratio) && waves[node.args[1]]) return true;
    bool has_wave = node.op >= Op::sin && node.op <= Op::tan;
    for (int i = 0; i < node.arity && node.op <= Op::ratio; ++i) has_wave = has_wave || waves[node.args[i]];
    waves.set(e, has_wave);
  }
  return false;
}

}  // namespace appell::algebra
