#include "algebra/taylor.h"

#include <fmt/core.h>

#include <cmath>

#include "algebra/derivative.h"
#include "appell/error.h"

namespace appell::algebra {
namespace {

/// A quotient of two series that start with zeros loses so many coefficients, for which it is tried again with more.
constexpr int most_spare_terms = 4;

bool is_no_number(Expr e) {
  return std::ranges::any_of(nodes_of({&e, 1}),
                             [](Expr part) { return part.op() == Op::real && !std::isfinite(part.literal()); });
}

}  // namespace

Taylor::Taylor(Exprs symbols, Exprs point, Exprs direction)
    : symbols_(std::move(symbols)),
      point_(std::move(point)),
      direction_(std::move(direction)),
      reach_(Reach::of(symbols_)) {}

std::optional<Exprs> Taylor::coefficients(Expr e, int order) {
  for (int spare = 0; spare <= most_spare_terms; spare += 2) {
    if (size_ < order + 1 + spare) {
      size_ = order + 1 + spare;
      known_ = {};
    }
    try {
      Series series = of(e);
      if (isize(series) <= order) continue;
      series.resize(order + 1);
      if (std::ranges::none_of(series, is_no_number)) return series;
    } catch (const HasPole&) {
      continue;
    }
  }
  return std::nullopt;
}

Expr Taylor::polynomial(Expr e, int order) {
  const std::optional<Exprs> series = coefficients(e, order);
  if (series) return dot(*series, Exprs(series->size(), 1));
  const auto read = std::ranges::find_if(symbols_, [&](Expr symbol) { return depends_on(e, symbol); });
  throw Error(
      fmt::format("a formula has no Taylor polynomial of degree {} about {} = 0: it has a pole, a kink or a jump there",
                  order, read == symbols_.end() ? "" : read->symbol().text()),
      "count the variable from a point where the formula is smooth");
}

Taylor::Series Taylor::constant(Expr value) const {
  Series series(size_);
  series[0] = value;
  return series;
}

int Taylor::leading_zeros(const Series& a) {
  return static_cast<int>(std::ranges::find_if_not(a, std::ref(is_zero_)) - a.begin());
}

Taylor::Series Taylor::product(const Series& a, const Series& b) const {
  const auto zeros = [](const Series& s) {
    return static_cast<int>(std::ranges::find_if_not(s, &Expr::is_zero) - s.begin());
  };
  Series result(std::min({size_, isize(a) + zeros(b), isize(b) + zeros(a)}));
  for (int i = 0; i < isize(a); ++i) {
    for (int j = 0; j < isize(b) && i + j < isize(result); ++j) result[i + j] += a[i] * b[j];
  }
  return result;
}

Taylor::Series Taylor::quotient(Series a, Series b) {
  const int shift = leading_zeros(b);
  if (shift == isize(b) || (shift > 0 && leading_zeros(a) < shift)) throw HasPole{};
  a.erase(a.begin(), a.begin() + shift);
  b.erase(b.begin(), b.begin() + shift);
  a.resize(std::min(a.size(), b.size()));
  for (int k = 0; k < isize(a); ++k) {
    for (int j = 1; j <= k; ++j) a[k] -= b[j] * a[k - j];
    a[k] = a[k] / b[0];
  }
  return a;
}

/// From a y′ = n a′ y, for y = aⁿ.
Taylor::Series Taylor::power(const Series& a, Expr exponent) {
  if (const long whole = as_integer(exponent).value_or(0); whole > 0) {
    Series result = constant(1), square = a;
    for (long n = whole; n > 0; n /= 2, square = n > 0 ? product(square, square) : square) {
      if (n % 2 != 0) result = product(result, square);
    }
    return result;
  }
  if (const int zeros = leading_zeros(a); zeros > 0 || a.empty()) {
    if (!is_constant(exponent) || constant_value(exponent) < 0) throw HasPole{};
    return Series(static_cast<int>(std::min<double>(size_, zeros * constant_value(exponent))));
  }
  Series y{pow(a[0], exponent)};
  for (int k = 1; k < isize(a); ++k) {
    Expr sum;
    for (int j = 1; j <= k; ++j) sum += (exponent * j - (k - j)) * a[j] * y[k - j];
    y.push_back(sum / (k * a[0]));
  }
  return y;
}

/// f(a₀ + d) = Σ f⁽ᵏ⁾(a₀) dᵏ/k!
Taylor::Series Taylor::function(const Node& node, const Series& a) {
  if (a.empty()) throw HasPole{};
  const Expr start = is_zero_(a[0]) ? 0 : a[0];
  const bool has_pole = node.op == Op::log ? start.is_zero()
                        : node.op == Op::tan
                            ? is_zero_(cos(start))
                            : (node.op == Op::asin || node.op == Op::acos) && is_zero_(start * start - 1);
  if (has_pole) throw HasPole{};
  const Expr u = Graph::current().symbol("u", Tier::datum);
  Derivative by_u(u);
  Rewriter at_start = replacing({u}, {start});
  Series change = a, term = constant(1), result(a.size());
  change[0] = 0;
  Expr slope = make(node.op, {u, node.args[1], node.args[2], node.args[3]});
  for (int k = 0; k < isize(a); ++k) {
    for (int i = k; i < isize(a); ++i) result[i] += at_start(slope) * term[i];
    slope = by_u(slope) / (k + 1);
    term = product(term, change);
  }
  return result;
}

Taylor::Series Taylor::choice(const Node& node, const std::array<Series, 4>& args) {
  const auto& [a, b, x, y] = args;
  const bool is_unary = node.arity == 1;
  const Series gap = is_unary ? a : of(node.args[0] - node.args[1]);
  const auto [below, above] = node.op == Op::abs    ? std::pair(each(std::negate<>(), a), a)
                              : node.op == Op::sign ? std::pair(constant(-1), constant(1))
                              : node.op == Op::min  ? std::pair(a, b)
                              : node.op == Op::max  ? std::pair(b, a)
                                                    : std::pair(x, y);
  const bool is_on_it = gap.empty() || is_zero_(gap[0]);
  Series result;
  for (std::size_t k = 0; k < std::min(below.size(), above.size()); ++k) {
    if (is_on_it && !is_zero_(below[k] - above[k])) break;
    if (is_on_it) {
      result.push_back(is_zero_(above[k]) ? 0 : above[k]);
    } else if (is_unary) {
      result.push_back(node.op == Op::abs && k == 0 ? make(Op::abs, {a[0]}) : make(Op::sign, {a[0]}) * above[k]);
    } else {
      result.push_back(make(node.op == Op::if_at_most ? node.op : Op::if_less, {gap[0], 0, below[k], above[k]}));
    }
  }
  return result;
}

/// For a node of several arguments, each of which has this many coefficients.
Taylor::Series Taylor::by_derivatives(Expr e, int size) {
  const Expr epsilon = Graph::current().symbol("epsilon", Tier::parameter);
  const std::function<Expr(Expr)> rebuilt = [&](Expr whole) {
    Node node = whole.node();
    for (Expr& arg : std::span(node.args).first(node.arity)) {
      if (arg.op() == Op::pair) {
        arg = rebuilt(arg);
        continue;
      }
      const Series series = of(arg);
      size = std::min(size, isize(series));
      arg = 0;
      for (int k = size - 1; k >= 0; --k) arg = series[k] + epsilon * arg;
    }
    return make(node.op, node.args);
  };
  Expr slope = rebuilt(e);
  Derivative by_epsilon(epsilon);
  Rewriter at_zero = zeroing({epsilon});
  if (size == 0 || (e.op() == Op::atan2 && is_zero_(of(e.arg(0))[0]) && is_zero_(of(e.arg(1))[0]))) throw HasPole{};
  Series result{at_zero(slope)};
  for (int k = 1; k < size; ++k) result.push_back(at_zero(slope = by_epsilon(slope) / k));
  return result;
}

Taylor::Series Taylor::compute(Expr e, const Node& node) {
  if (node.op == Op::symbol) {
    const auto at = std::ranges::find(symbols_, e) - symbols_.begin();
    Series line = constant(at < isize(symbols_) ? point_[at] : e);
    if (at < isize(symbols_) && size_ > 1) line[1] = direction_[at];
    return line;
  }
  std::array<Series, 4> args;
  bool moves = node.op == Op::pair;
  for (int i = 0; i < node.arity; ++i) {
    args[i] = of(node.args[i]);
    moves = moves || args[i] != constant(node.args[i]);
  }
  if (!moves) return constant(e);
  if (is_switch(node.op)) return choice(node, args);
  auto& [a, b, x, y] = args;
  switch (node.op) {
    case Op::neg: return each(std::negate<>(), a);
    case Op::add:
    case Op::sub:
      a.resize(std::min(a.size(), b.size()));
      for (int k = 0; k < isize(a); ++k) a[k] = make(node.op, {a[k], b[k]});
      return a;
    case Op::mul: return product(a, b);
    case Op::ratio:  // the slope of a norm is bounded, even where it has no one value
      if (leading_zeros(b) == isize(b)) return {};
      [[fallthrough]];
    case Op::div: return quotient(a, b);
    case Op::sqrt:
    case Op::norm: return power(a, Expr(1) / 2);
    case Op::pow:
      return b == constant(node.args[1]) ? power(a, node.args[1])
                                         : of(exp(node.args[1] * make(Op::log, {node.args[0]})));
    case Op::floor:  // on a jump it has no series
      return a.empty() || is_zero_(a[0] - floor(a[0])) ? Series() : constant(floor(a[0]));
    case Op::pair: return {};
    case Op::call: return node.args[0].op() == Op::pair ? by_derivatives(e, size_) : function(node, a);
    case Op::atan2:
    case Op::integral: return by_derivatives(e, size_);
    default: return function(node, a);
  }
}

Taylor::Series Taylor::of(Expr root) {
  if (!reach_.covers(root)) return constant(root);
  walk(
      root, [&](Expr e) { return known_.has(e) || !reach_.covers(e); },
      [&](Expr e, const Node& node) { known_.set(e, compute(e, node)); });
  return known_[root];
}

}  // namespace appell::algebra
