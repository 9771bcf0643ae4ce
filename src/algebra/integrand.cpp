#include "algebra/integrand.h"

#include <algorithm>
#include <set>

#include "algebra/table.h"

namespace appell::algebra {
namespace {

/// How far on a panel the argument of an exp or a tanh may move from 0, and that of a sine from anywhere.
constexpr int steep_allowance = 2, wave_allowance = 4;
/// The power from which x^n is as steep as an exponential.
constexpr long steep_power = 64;
/// The share of its terms by which a sum is uncertain through rounding.
constexpr double sum_rounding = 1e-14;

/// The variables of integration that each node reads, and that no integral within it binds.
class FreeVariables {
 public:
  explicit FreeVariables(Expr root) : nodes(nodes_of({&root, 1}, {tiers(Tier::bound)})) {
    for (const Expr e : nodes) {
      const Node node = e.node();
      std::set<Expr> free;
      if (node.op == Op::symbol) free.insert(e);
      if (node.op == Op::integral) {
        free = (*this)(node.args[3]);
        free.erase(node.args[0]);
      }
      for (int i = 0; i < node.arity; ++i) {
        if (node.op != Op::integral || i == 1 || i == 2) free.merge((*this)(node.args[i]));
      }
      if (!free.empty()) sets_[e] = std::move(free);
    }
  }

  std::set<Expr> operator()(Expr e) const { return sets_.contains(e) ? sets_.at(e) : std::set<Expr>{}; }

  const Exprs nodes;  ///< those that read any such variable

 private:
  std::map<Expr, std::set<Expr>> sets_;
};

bool is_within(const std::set<Expr>& part, const std::set<Expr>& whole) {
  return std::includes(whole.begin(), whole.end(), part.begin(), part.end());
}

Expr size_of(Expr e) { return make(Op::abs, {e}); }
Expr greater(Expr a, Expr b) { return make(Op::max, {a, b}); }

/// On the panel, a node is its value at the middle, plus its slope times the way from there, plus or minus the rest.
/// With the slopes kept apart, terms that cancel each other do not widen the bound.
struct Enclosure {
  Expr slope, rest;
};

class Resolver {
 public:
  Resolver(Expr s, Expr f) : h_(half_width(s)) {
    const FreeVariables free(f);
    std::set<Expr> outer = free(f);
    for (const Expr e : free.nodes) {
      if (const std::set<Expr> read = free(e); !read.contains(s) || !is_within(read, outer)) continue;
      known_[e] = e == s ? Enclosure{1, 0} : enclose(e, e.node());
      watch(e.node());
    }
  }

  Exprs tests;

 private:
  [[nodiscard]] Enclosure of(Expr e) const { return known_.contains(e) ? known_.at(e) : Enclosure{}; }
  [[nodiscard]] Expr radius(Expr e) const { return size_of(of(e).slope) * h_ + of(e).rest; }

  /// Of a function that rises or falls with each of its first two arguments.
  [[nodiscard]] Enclosure by_ends(Expr e, const Node& node, int moving) const {
    const auto change = [&](int side) {
      std::array<Expr, 4> args = node.args;
      for (int i = 0; i < moving; ++i) args[i] += side * radius(args[i]);
      return size_of(make(node.op, args) - e);
    };
    return {0, greater(change(-1), change(1))};
  }

  [[nodiscard]] Enclosure enclose(Expr e, const Node& node) const {
    if (node.op == Op::integral) return {};
    const Expr a = node.args[0], b = node.args[1], ra = radius(a), rb = radius(b);
    const Enclosure p = of(a), q = of(b);
    switch (node.op) {
      case Op::neg: return {-p.slope, p.rest};
      case Op::add: return {p.slope + q.slope, p.rest + q.rest};
      case Op::sub: return {p.slope - q.slope, p.rest + q.rest};
      case Op::mul: return {p.slope * b + a * q.slope, size_of(a) * q.rest + size_of(b) * p.rest + ra * rb};
      case Op::div:
      case Op::ratio:
        if (rb.is_zero()) return {p.slope / b, p.rest / size_of(b)};
        return {0, (ra + size_of(e) * rb) / size_of(size_of(b) - rb)};
      case Op::pow:
        if (const long n = as_integer(b).value_or(0); n > 1) {
          const Expr gain = b * pow(a, b - 1), bend = b * (b - 1) / 2 * pow(size_of(a) + ra, b - 2);
          return {gain * p.slope, size_of(gain) * p.rest + bend * ra * ra};
        }
        return by_ends(e, node, 2);
      case Op::sin:
      case Op::cos: {
        const Expr gain = node.op == Op::sin ? cos(a) : -sin(a);
        return {gain * p.slope, size_of(gain) * p.rest + ra * ra / 2};
      }
      case Op::atan2: return {0, (ra + rb) / sqrt(a * a + b * b)};
      case Op::abs: return {0, ra};
      case Op::floor:
      case Op::sign: return {};
      case Op::min:
      case Op::max: return by_ends(e, node, 2);
      case Op::if_less:
      case Op::if_at_most: return {0, make(node.op, {a, b, radius(node.args[2]), radius(node.args[3])})};
      default: return by_ends(e, node, 1);
    }
  }

  void limit(Expr moved, Expr allowed) {
    if (moved.is_zero() || std::ranges::count(tests, moved - allowed) > 0) return;
    if (isize(tests) < max_resolution_tests) return tests.push_back(moved - allowed);
    tests.back() = greater(tests.back(), moved - allowed);
  }

  /// Whether it is a multiple or a power of an exponential, whose own argument is watched.
  [[nodiscard]] bool is_exponential(Expr e) const {
    while (e.op() == Op::neg || e.op() == Op::pow || (e.op() == Op::mul && known_.contains(e)))
      e = e.arg(e.op() == Op::mul && !known_.contains(e.arg(0)) ? 1 : 0);
    return known_.contains(e) && (e.op() == Op::exp || e.op() == Op::cosh);
  }

  /// A divisor or a radicand makes a narrow feature where it comes close to 0, as only a curved sum can.
  void watch_dips(Expr whole) {
    std::set<Expr> seen;
    for (Exprs factors = {whole}; !factors.empty();) {
      const Node node = factors.back().node();
      const Expr e = factors.back(), a = node.args[0], b = node.args[1];
      factors.pop_back();
      if (of(e).rest.is_zero() || !seen.insert(e).second) continue;
      if (node.op == Op::mul) factors.push_back(b);
      if (node.op == Op::mul || node.op == Op::neg || node.op == Op::pow || node.op == Op::div) factors.push_back(a);
      if ((node.op == Op::add || node.op == Op::sub) && !is_exponential(a) && !is_exponential(b))
        limit(radius(e), size_of(e) / 2 + rounding(a, b));
    }
  }

  static Expr rounding(Expr a, Expr b) { return real(sum_rounding) * (size_of(a) + size_of(b)); }

  /// A floor jumps at each, and so does the count of a table's periods.
  void watch_whole_numbers(Expr x, Expr moved) {
    const Expr past = x - floor(x);
    limit(moved, make(Op::min, {past, 1 - past}) + rounding(x, 1));
  }

  void watch(const Node& node) {
    if (node.arity == 0 || node.op == Op::integral) return;
    const Expr a = node.args[0], b = node.args[1];
    switch (node.op) {
      case Op::div:
      case Op::ratio: return watch_dips(b);
      case Op::sqrt:
      case Op::norm:
      case Op::log: return watch_dips(a);
      case Op::pow:
        if (!as_integer(b)) watch_dips(a);
        if (as_integer(b).value_or(steep_power) < steep_power) return;
        // As exp(b log |a|), but for a zero of a, about which it is flat.
        return limit(size_of(b) * radius(a) + radius(b) * size_of(a * make(Op::log, {size_of(a)})),
                     steep_allowance * size_of(a) + size_of(b) * greater(0, 1 - size_of(a)) / 4);
      case Op::sin:
      case Op::cos:
      case Op::tan: return limit(radius(a), wave_allowance);
      case Op::exp:
      case Op::sinh:
      case Op::cosh:
      case Op::tanh:
      case Op::atan: return limit(radius(a), steep_allowance + size_of(a) / 2);
      case Op::atan2: return limit(radius(a) + radius(b), (size_of(a) + size_of(b)) / 2);
      case Op::floor: return watch_whole_numbers(a, radius(a));
      case Op::table:
        if (const Table& table = *Lookup::of(node).table; table.periodic)
          watch_whole_numbers((a - real(table.knots.front())) / real(table.span()), radius(a) / real(table.span()));
        return;
      default:
        if (!is_switch(node.op)) return;
        const bool is_sum = a.op() == Op::add || a.op() == Op::sub;
        limit(size_of(of(a).slope - of(b).slope) * h_ + of(a).rest + of(b).rest,
              size_of(a - b) + rounding(a, b) + (is_sum ? rounding(a.arg(0), a.arg(1)) : 0));
    }
  }

  Expr h_;
  std::map<Expr, Enclosure> known_;  // of the nodes that move with s
};

/// The integrand less the terms of sums that move only with the variable of an integral within it. A peak in both
/// variables, as of exp(−s² − r²), then shows along s.
Expr without_inner_terms(Expr s, Expr f) {
  const std::set<Expr> outer = FreeVariables(f)(f);
  const auto is_inner = [&](Expr term) {
    const std::set<Expr> read = FreeVariables(term)(term);
    return !read.contains(s) && !is_within(read, outer);
  };
  const auto drop = [&](Expr e) {
    if ((e.op() != Op::add && e.op() != Op::sub) || !depends_on(e, s)) return e;
    return is_inner(e.arg(0)) ? make(e.op(), {0, e.arg(1)}) : is_inner(e.arg(1)) ? e.arg(0) : e;
  };
  const Exprs parts = nodes_of({&f, 1}, {tiers(Tier::bound)});
  if (std::ranges::none_of(parts, [](Expr e) { return e.op() == Op::integral; })) return 0;
  return Rewriter(drop, {tiers(Tier::bound)})(f);
}

}  // namespace

Exprs fixed_parts(const Node& integral) {
  const FreeVariables free(integral.args[3]);
  std::set<Expr> outer = free(integral.args[3]), parts, seen;
  outer.erase(integral.args[0]);
  for (Exprs stack = {integral.args[3]}; !stack.empty();) {
    const Expr e = stack.back();
    stack.pop_back();
    if (!e.reads(all_tiers & ~tiers(Tier::branch)) || !seen.insert(e).second) continue;
    if (is_within(free(e), outer)) {
      parts.insert(e);
    } else {
      const Node node = e.node();
      stack.insert(stack.end(), node.args.begin(), node.args.begin() + node.arity);
    }
  }
  return {parts.begin(), parts.end()};
}

Separated::Separated(const Node& integral) {
  std::map<Expr, Expr> names;
  for (const Expr part : fixed_parts(integral))
    names[part] = symbols.emplace_back(Graph::current().symbol("part", Tier::datum));
  f = Rewriter(names)(integral.args[3]);
}

Exprs resolution_tests(Expr s, Expr f) { return Resolver(s, f + without_inner_terms(s, f)).tests; }

}  // namespace appell::algebra
