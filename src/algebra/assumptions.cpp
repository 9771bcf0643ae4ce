#include "algebra/assumptions.h"

namespace appell::algebra {
namespace {

/// How many facts may be added up to prove a sign.
constexpr int most_facts_in_a_proof = 3;
/// Nothing is claimed of an expression with more nodes.
constexpr std::size_t most_nodes_to_sign = 3000;

std::map<PowerProduct, Expr> varying_terms(Expr e) {
  auto terms = terms_in(e, [](Expr part) { return !is_constant(part); }).value_or(std::map<PowerProduct, Expr>());
  terms.erase(PowerProduct());
  return terms;
}

}  // namespace

void Assumptions::add(Expr gap, bool strict) {
  // x/l < 1 says that l − x > 0, where l is positive.
  if (std::optional<Factorization> factors = factors_of(gap)) {
    std::erase_if(factors->powers, [&](const auto& power) { return is_positive(power.first); });
    gap = factors->product();
  }
  facts_.push_back({gap, strict ? positive : positive | zero, varying_terms(gap)});
  known_.clear();
  by_facts_.clear();
}

Assumptions::Signs Assumptions::product(Signs a, Signs b) {
  const Signs opposite = ((b & negative) != 0 ? positive : 0) | ((b & positive) != 0 ? negative : 0);
  return ((a | b) & zero) | ((a & positive) != 0 ? b : 0) | ((a & negative) != 0 ? opposite : 0);
}

Assumptions::Signs Assumptions::sum(Signs a, Signs b) {
  const Signs sides = (a | b) & ~zero;
  return sides == (negative | positive) ? any : sides | (a & b & zero);
}

/// A denominator is not 0 where the formula has a value.
Assumptions::Signs Assumptions::power(Signs base, long exponent) {
  const Signs result = exponent % 2 != 0 || base == zero ? base : positive | (base & zero);
  return exponent < 0 && result != zero ? result & ~zero : result;
}

Assumptions::Signs Assumptions::signs_of(Expr e, int depth) {
  if (is_constant(e))
    return is_zero_(e) ? zero : constant_value(e) > 0 ? positive : constant_value(e) < 0 ? negative : any;
  if (known_.contains({e, depth})) return known_[{e, depth}];
  known_[{e, depth}] = any;
  if (nodes_of({&e, 1}).size() > most_nodes_to_sign) return any;
  Signs signs = by_facts(e, depth);
  if (const std::optional<Factorization> factors = factors_of(e)) {
    Signs found = signs_of(number(factors->constant), depth);
    for (const auto& [factor, n] : factors->powers)
      found = product(found, power(by_form(factor, depth) & by_facts(factor, depth), n));
    signs &= found;
  }
  return known_[{e, depth}] = signs == 0 ? any : signs;  // the facts may contradict each other
}

Assumptions::Signs Assumptions::by_form(Expr e, int depth) {
  if (is_constant(e)) return signs_of(e, depth);
  const auto of = [&](int i) { return by_form(e.arg(i), depth); };
  switch (e.op()) {
    case Op::neg: return product(negative, of(0));
    case Op::add: return sum(of(0), of(1));
    case Op::sub: return sum(of(0), product(negative, of(1)));
    case Op::mul: return product(of(0), of(1));
    case Op::pow:
      if (const std::optional<long> n = as_integer(e.arg(1))) return power(of(0), *n);
      [[fallthrough]];
    default: return of_function(e, depth) & by_facts(e, depth);
  }
}

Assumptions::Signs Assumptions::of_function(Expr e, int depth) {
  if (e.op() == Op::symbol) return any;
  const Expr a = e.arg(0);
  const auto within = [&](Expr low, Expr high) -> Signs {
    const Signs ends = signs_of(a - low, depth) | signs_of(high - a, depth);
    return (ends & negative) == 0 ? ends : any;
  };
  switch (e.op()) {
    case Op::exp:
    case Op::cosh: return positive;
    case Op::pow:
    case Op::sqrt:
    case Op::norm:
    case Op::abs: return e.op() == Op::pow && !is_at_least_zero(a) ? any : positive | (signs_of(a, depth) & zero);
    case Op::asin:
    case Op::atan:
    case Op::sinh:
    case Op::tanh:
    case Op::sign: return signs_of(a, depth);
    case Op::acos: return positive | zero;
    case Op::sin: return within(0, pi()) & product(negative, within(-pi(), 0));
    case Op::cos: return within(-pi() / 2, pi() / 2);
    default: return any;
  }
}

/// Takes away such a multiple of a fact that one term goes, and looks at the rest.
Assumptions::Signs Assumptions::by_facts(Expr e, int depth) {
  if (facts_.empty() || depth == most_facts_in_a_proof) return any;
  if (by_facts_.contains({e, depth})) return by_facts_[{e, depth}];
  const std::map<PowerProduct, Expr> terms = varying_terms(e);
  Signs signs = any;
  for (const Fact& fact : facts_) {
    const auto shared = std::ranges::find_if(fact.terms, [&](const auto& term) { return terms.contains(term.first); });
    if (shared == fact.terms.end()) continue;
    const Expr multiple = terms.at(shared->first) / shared->second;
    signs &=
        sum(product(signs_of(multiple, depth), fact.signs), signs_of(cancelled(e - multiple * fact.gap), depth + 1));
    if (signs == positive || signs == negative) break;
  }
  return by_facts_[{e, depth}] = signs;
}

Expr Assumptions::root(Expr e) {
  const std::optional<long> halves = e.op() == Op::pow ? as_integer(2 * e.arg(1)) : 1;
  if (!halves || *halves % 2 == 0) return e;
  std::optional<Factorization> inside = factors_of(e.arg(0));
  if (!inside) return e;
  Expr outside = 1;
  for (auto& [factor, n] : inside->powers) {
    if (std::abs(n) < 2) continue;
    const int sign = n / 2 % 2 == 0 || is_at_least_zero(factor) ? 1 : is_at_least_zero(-factor) ? -1 : 0;
    if (sign == 0) continue;
    outside = outside * pow(sign * factor, n / 2);
    n %= 2;
  }
  if (outside.is_one()) return e;
  return pow(outside * make(e.op() == Op::norm ? Op::norm : Op::sqrt, {inside->product()}), number(*halves));
}

Expr Assumptions::inverse(Expr e) {
  const Expr a = e.arg(0), b = e.arg(1), quarter = pi() / 2;
  for (const Expr wave : nodes_of({&e, 1})) {
    if (wave.op() < Op::sin || wave.op() > Op::tan) continue;
    for (const Expr x : {wave.arg(0), -wave.arg(0)}) {
      const bool undoes = e.op() == Op::asin   ? is_zero_(a - sin(x)) && is_between(-quarter, x, quarter)
                          : e.op() == Op::acos ? is_zero_(a - cos(x)) && is_between(0, x, pi())
                          : e.op() == Op::atan
                              ? is_zero_(a * cos(x) - sin(x)) && is_between(-quarter, x, quarter)
                              : is_zero_(a * cos(x) - b * sin(x)) && is_positive(a * sin(x) + b * cos(x)) &&
                                    is_positive(x + pi()) && is_at_least_zero(pi() - x);
      if (undoes) return x;
    }
  }
  return e;
}

Expr Assumptions::simplified(Expr e) {
  const Node node = e.node();
  if (node.op == Op::pow || node.op == Op::sqrt || node.op == Op::norm) return root(e);
  if (node.op >= Op::asin && node.op <= Op::atan2) return inverse(e);
  if (!is_switch(node.op)) return e;
  const auto [a, b, x, y] = node.args;
  const Signs gap = signs_of(gap_of(e), 0);
  const bool at_least = (gap & negative) == 0, at_most = (gap & positive) == 0;
  switch (node.op) {
    case Op::abs: return at_least ? a : at_most ? -a : e;
    case Op::sign: return gap == positive ? 1 : gap == negative ? -1 : e;
    case Op::min: return at_least ? b : at_most ? a : e;
    case Op::max: return at_least ? a : at_most ? b : e;
    case Op::if_less: return at_least ? y : gap == negative ? x : e;
    default: return at_most ? x : gap == positive ? y : e;
  }
}

}  // namespace appell::algebra
