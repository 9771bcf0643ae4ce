#include "algebra/expr.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "algebra/evaluate.h"
#include "algebra/table.h"

namespace appell::algebra {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
/// The share by which rounding may miss a quarter turn. It counts for angles up to a few turns.
constexpr double angle_rounding = 4e-16, widest_snapped_angle = 20;
/// Below this, an inexact number that is whole is taken to be exact.
constexpr double largest_count = 1e9;

Expr intern(Op op, std::initializer_list<Expr> args) { return Graph::current().intern(op, args); }
bool exact(Expr a) { return a.op() == Op::number; }

/// Whether `a` is written with a leading minus.
bool negative(Expr a) {
  const Op op = a.op();
  return op == Op::neg || (op == Op::number && a.number().sign() < 0) || (op == Op::real && a.literal() < 0);
}

/// Splits off a literal factor: 3*x is (3, x), and x is (1, x).
std::pair<Expr, Expr> split_factor(Expr a) {
  if (a.op() == Op::mul && a.arg(0).is_literal()) return {a.arg(0), a.arg(1)};
  return {1, a};
}

/// r, where a is exactly r*pi.
std::optional<Rational> multiple_of_pi(Expr a) {
  if (a.is_zero()) return Rational(0);
  const auto [factor, rest] = split_factor(a);
  if (rest.op() != Op::pi || !exact(factor)) return std::nullopt;
  return factor.number();
}

/// sin(r*pi), for the angles of a set square.
std::optional<Expr> exact_sine(const Rational& r) {
  const std::optional<long> twelfths = (r * 12).to_long();
  if (!twelfths) return std::nullopt;
  const long turn = *twelfths % 24, half = turn % 12;
  const Expr sign = turn < 12 ? 1 : -1;
  switch (std::min(half, 12 - half)) {
    case 0: return Expr(0);
    case 2: return sign / 2;
    case 3: return sign * sqrt(Expr(2)) / 2;
    case 4: return sign * sqrt(Expr(3)) / 2;
    case 6: return sign;
    default: return std::nullopt;
  }
}

/// The exact value of f(a), where it is a simple one.
std::optional<Expr> special_value(Op op, Expr a) {
  switch (op) {
    case Op::sin:
    case Op::cos:
      if (a.op() == (op == Op::sin ? Op::asin : Op::acos)) return a.arg(0);
      if (a.op() == Op::asin || a.op() == Op::acos) return sqrt(1 - pow(a.arg(0), 2));
      if (const auto r = multiple_of_pi(a)) return exact_sine(op == Op::sin ? *r : *r + Rational(1, 2));
      break;
    case Op::sqrt:
    case Op::norm:
      if (const auto root = exact(a) ? a.number().sqrt() : std::nullopt) return number(*root);
      break;
    case Op::abs:
    case Op::sign:
      if (exact(a)) return op == Op::abs ? a : Expr(a.number().sign());
      break;
    case Op::exp:
    case Op::cosh:
      if (a.is_zero()) return Expr(1);
      break;
    case Op::log:
    case Op::acos:
      if (a.is_one()) return Expr(0);
      break;
    default:
      if (a.is_zero()) return a;
  }
  return std::nullopt;
}

Expr unary(Op op, Expr a) {
  if (a.op() == Op::real) {
    const double x = a.literal(), value = compute(op, {x});
    // An angle within rounding of a quarter turn is that quarter turn, so that its zeros fold away.
    const bool quarter = (op == Op::sin || op == Op::cos) &&
                         std::abs(value) < angle_rounding * std::min(std::abs(x), widest_snapped_angle);
    return real(quarter ? 0 : value);
  }
  if (negative(a)) {
    if (op == Op::cos || op == Op::cosh || op == Op::abs) return unary(op, -a);
    for (const Op odd : {Op::sin, Op::tan, Op::asin, Op::atan, Op::sinh, Op::tanh, Op::sign}) {
      if (op == odd) return -unary(op, -a);
    }
  }
  if (const auto value = special_value(op, a)) return *value;
  return intern(op, {a});
}

/// That of a constant is exact, so that it may serve as a count or an index.
Expr whole_part(Expr a) {
  if (exact(a)) return number(a.number().floor());
  if (a.op() == Op::floor) return a;
  if (!is_constant(a)) return intern(Op::floor, {a});
  const double value = constant_value(a);
  if (!(std::abs(value) < largest_count)) return real(std::floor(value));
  // Rounding must not take log(1000)/log(10) down to 2.
  const Expr nearest = number(std::lround(value));
  return ZeroTest()(a - nearest) ? nearest : number(std::lround(std::floor(value)));
}

/// Whether a < b, or a <= b, where both are literals that compare.
std::optional<bool> decide(Expr a, Expr b, bool or_equal) {
  if (a == b && a.op() != Op::real) return or_equal;
  if (exact(a) && exact(b)) return a.number() < b.number();
  if (!a.is_literal() || !b.is_literal() || std::isunordered(a.literal(), b.literal())) return std::nullopt;
  return or_equal ? a.literal() <= b.literal() : a.literal() < b.literal();
}

Expr look_up(Expr x, Expr stretch, int which, int order) {
  const Table& table = *Graph::current().table(which);
  if (order > table.degree()) return 0;
  if (!x.is_literal() || !stretch.is_zero()) return intern(Op::table, {x, stretch, which, order});
  const double value = table.at(x.literal(), order);
  // A whole number may serve as a count or an index.
  return x.op() == Op::number && value == std::round(value) && std::abs(value) < largest_count
             ? number(std::lround(value))
             : real(value);
}

constexpr std::array<std::string_view, 18> function_names = {"sin",   "cos",  "tan",  "asin", "acos", "atan",
                                                             "atan2", "sinh", "cosh", "tanh", "exp",  "log",
                                                             "floor", "abs",  "sign", "min",  "max",  "if"};

}  // namespace

Expr prime(Expr symbol, int count) {
  for (int i = 0; i < count; ++i) symbol = Graph::current().prime(symbol);
  return symbol;
}

Expr operator-(Expr a) {
  if (a.is_zero()) return a;
  switch (a.op()) {
    case Op::number: return number(-a.number());
    case Op::real: return real(-a.literal());
    case Op::neg: return a.arg(0);
    default: return intern(Op::neg, {a});
  }
}

Expr operator+(Expr a, Expr b) {
  if (a.is_zero()) return b;
  if (b.is_zero()) return a;
  if (a.is_literal() && b.is_literal()) {
    return exact(a) && exact(b) ? number(a.number() + b.number()) : real(a.literal() + b.literal());
  }
  if (negative(b)) return a - (-b);
  if (negative(a)) return b - (-a);
  const auto [j, x] = split_factor(a);
  const auto [k, y] = split_factor(b);
  if (x == y) return (j + k) * x;
  if (a.op() == Op::sub && a.arg(1) == b) return a.arg(0);
  if (b.op() == Op::sub && b.arg(1) == a) return b.arg(0);
  return a < b ? intern(Op::add, {a, b}) : intern(Op::add, {b, a});
}

Expr operator-(Expr a, Expr b) {
  if (b.is_zero()) return a;
  if (a.is_zero()) return -b;
  if (a.is_literal() && b.is_literal()) {
    return exact(a) && exact(b) ? number(a.number() - b.number()) : real(a.literal() - b.literal());
  }
  if (negative(b)) return a + (-b);
  if (negative(a)) return -((-a) + b);
  const auto [j, x] = split_factor(a);
  const auto [k, y] = split_factor(b);
  if (x == y) return (j - k) * x;
  if (a < b) return -(b - a);
  if (a.op() == Op::add && a.arg(0) == b) return a.arg(1);
  if (a.op() == Op::add && a.arg(1) == b) return a.arg(0);
  if (a.op() == Op::sub && a.arg(0) == b) return -a.arg(1);
  return intern(Op::sub, {a, b});
}

Expr operator*(Expr a, Expr b) {
  if (a.is_zero() || b.is_one()) return a;
  if (b.is_zero() || a.is_one()) return b;
  if (a.is_literal() && b.is_literal()) {
    return exact(a) && exact(b) ? number(a.number() * b.number()) : real(a.literal() * b.literal());
  }
  if (negative(a)) return -((-a) * b);
  if (negative(b)) return -(a * (-b));
  if (b.is_literal() || (b < a && !a.is_literal())) std::swap(a, b);
  if (a.is_literal()) {
    const auto [k, y] = split_factor(b);
    if (!k.is_one()) return (a * k) * y;
  }
  return intern(Op::mul, {a, b});
}

Expr operator/(Expr a, Expr b) {
  if (b.is_zero()) return real(nan);
  if (a.is_zero()) return a;
  if (exact(b)) return number(1 / b.number()) * a;
  if (b.is_literal()) return a.is_literal() ? real(a.literal() / b.literal()) : real(1 / b.literal()) * a;
  if (negative(a)) return -((-a) / b);
  if (negative(b)) return -(a / (-b));
  if (a == b) return 1;
  return intern(Op::div, {a, b});
}

Expr pow(Expr base, Expr exponent) {
  if (exponent.is_zero() || base.is_one()) return 1;
  if (exponent.is_one()) return base;
  if (base.is_literal() && exponent.is_literal() && !(exact(base) && exact(exponent))) {
    return real(std::pow(base.literal(), exponent.literal()));
  }
  if (exponent.op() == Op::real && std::abs(exponent.literal()) < largest_count) {
    const double twice = 2 * exponent.literal();
    if (twice == std::round(twice)) exponent = number(Rational(std::lround(twice), 2));
  }
  if (exact(exponent)) {
    const Rational& n = exponent.number();
    if (base.is_zero()) return n.sign() > 0 ? base : real(nan);
    if (n.is_integer() && negative(base)) return (n / 2).is_integer() ? pow(-base, exponent) : -pow(-base, exponent);
    if (base.is_one()) return base;
    if (n.is_integer() && exact(base))
      return number(base.number().pow(n.to_long().value_or(std::numeric_limits<long>::max())));
    if (n.sign() < 0) return 1 / pow(base, -exponent);
    if (n == Rational(1, 2)) return sqrt(base);
    if (n == 2 && base.op() == Op::norm) return base.arg(0);
  }
  return intern(Op::pow, {base, exponent});
}

Expr make(Op op, const std::array<Expr, 4>& args) {
  const auto [a, b, x, y] = args;
  switch (op) {
    case Op::neg: return -a;
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::div: return a / b;
    case Op::pow: return pow(a, b);
    case Op::ratio:
      if (a.is_zero() || b.is_zero()) return 0;
      return b.is_literal() ? a / b : intern(op, {a, b});
    case Op::atan2:
      if (a.is_literal() && b.is_literal() && !(exact(a) && exact(b)))
        return real(std::atan2(a.literal(), b.literal()));
      return intern(op, {a, b});
    case Op::floor: return whole_part(a);
    case Op::min:
    case Op::max:
      if (const auto less = decide(a, b, false)) return *less == (op == Op::min) ? a : b;
      return intern(op, {a, b});
    case Op::if_less:
    case Op::if_at_most:
      if (const auto holds = decide(a, b, op == Op::if_at_most)) return *holds ? x : y;
      return x == y ? x : intern(op, {a, b, x, y});
    case Op::integral: return y.is_zero() || b == x ? Expr(0) : intern(op, {a, b, x, y});
    case Op::table: return look_up(a, b, static_cast<int>(x.literal()), static_cast<int>(y.literal()));
    case Op::call:
    case Op::pair: return intern(op, {a, b});
    default: return unary(op, a);
  }
}

Lookup Lookup::of(const Node& node) {
  return {Graph::current().table(static_cast<int>(node.args[2].literal())), static_cast<int>(node.args[3].literal())};
}

Expr dot(const Exprs& a, const Exprs& b) {
  Expr sum;
  for (int i = 0; i < isize(a); ++i) sum += a[i] * b[i];
  return sum;
}

std::optional<long> as_integer(Expr e) { return exact(e) ? e.number().to_long() : std::nullopt; }

int arity(Op op) {
  if (op <= Op::symbol) return 0;
  if (op >= Op::call) return 2;
  if (op >= Op::if_less) return 4;
  return (op >= Op::add && op <= Op::ratio) || op == Op::atan2 || op == Op::min || op == Op::max ? 2 : 1;
}

std::string_view function_name(Op op) {
  if (op == Op::sqrt || op == Op::norm) return "sqrt";
  if (op == Op::integral) return "integral";
  return function_names.at(static_cast<int>(std::min(op, Op::if_less)) - static_cast<int>(Op::sin));
}

std::optional<Op> function_named(std::string_view name) {
  if (name == "sqrt") return Op::sqrt;
  for (int i = 0; i + 1 < isize(function_names); ++i) {
    if (function_names[i] == name) return static_cast<Op>(static_cast<int>(Op::sin) + i);
  }
  return std::nullopt;
}

double compute(Op op, const std::array<double, 4>& args) {
  const auto [a, b, x, y] = args;
  if (op >= Op::sign && std::isunordered(a, b)) return nan;
  switch (op) {
    case Op::neg: return -a;
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::div: return a / b;
    case Op::pow: return std::pow(a, b);
    case Op::ratio: return b == 0 ? 0 : a / b;
    case Op::sqrt:
    case Op::norm: return std::sqrt(a);
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::tan: return std::tan(a);
    case Op::asin: return std::asin(a);
    case Op::acos: return std::acos(a);
    case Op::atan: return std::atan(a);
    case Op::atan2: return std::atan2(a, b);
    case Op::sinh: return std::sinh(a);
    case Op::cosh: return std::cosh(a);
    case Op::tanh: return std::tanh(a);
    case Op::exp: return std::exp(a);
    case Op::log: return std::log(a);
    case Op::floor: return std::floor(a);
    case Op::abs: return std::abs(a);
    case Op::sign: return a == 0 ? 0 : std::copysign(1, a);
    case Op::min: return std::min(a, b);
    case Op::max: return std::max(a, b);
    case Op::if_less: return a < b ? x : y;
    case Op::if_at_most: return a <= b ? x : y;
    default: return nan;
  }
}

}  // namespace appell::algebra
