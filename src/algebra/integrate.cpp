#include "algebra/integrate.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "algebra/derivative.h"
#include "algebra/evaluate.h"
#include "algebra/legendre.h"

namespace appell::algebra {
namespace {

/// s^power exp(growth s) times sin or cos of (frequency s), times a weight. Here s is counted from an origin.
struct Shape {
  int power = 0;
  Expr growth, frequency;
  bool sine = false;
  Expr weight = 1;  ///< what tables give: a function of s and parameters, which is left to quadrature

  bool operator<(const Shape& o) const {
    return std::tie(power, growth, frequency, sine, weight) <
           std::tie(o.power, o.growth, o.frequency, o.sine, o.weight);
  }
};

/// A sum of shapes, with coefficients free of s.
using Series = std::map<Shape, Expr>;

constexpr int max_integrand_terms = 400, max_expanded_power = 64;
/// Past this degree, the terms of an expanded polynomial may cancel each other to few digits.
constexpr int max_sound_degree = 8;
/// A closed form's terms cancel unless its rate, times the length of the range, passes the first plus the second for
/// each power of s. Past the third they may overflow.
constexpr double least_phase = 0.1, phase_per_power = 0.5, most_growth = 50;

class Integrand {
 public:
  Integrand(Expr s, Expr origin) : s_(s), origin_(origin), by_s_(s) {}

  std::optional<Series> of(Expr f) {
    for (const Expr e : nodes_of({&f, 1}, Reach::of({&s_, 1}))) {
      const Node node = e.node();
      bool varies = e == s_;
      for (int i = 0; i < node.arity; ++i) varies = varies || known_.contains(node.args[i]);
      if (!varies) continue;
      std::optional<Series> series = is_weight(e) ? Series{{Shape{0, 0, 0, false, e}, 1}} : expand(node);
      if (!series || isize(*series) > max_integrand_terms) return std::nullopt;
      known_[e] = std::move(*series);
    }
    return get(f);
  }

 private:
  /// Taking the motion out from under an integral over a table leaves a number, which is computed once.
  [[nodiscard]] bool is_weight(Expr e) const {
    const Op op = e.op();
    const bool bounded = op == Op::table || op == Op::sqrt || op == Op::norm || op == Op::sin || op == Op::cos;
    return bounded && !e.reads(all_tiers & ~tiers(Tier::parameter, Tier::bound, Tier::branch)) &&
           !tables_along(s_, e).empty();
  }

  [[nodiscard]] Series get(Expr e) const { return known_.contains(e) ? known_.at(e) : Series{{Shape{}, e}}; }

  void add(Series& sum, Shape shape, Expr coefficient) {
    if (is_zero_(shape.growth)) shape.growth = 0;
    if (is_zero_(shape.frequency)) shape.frequency = 0;
    if (shape.frequency.op() == Op::neg || (shape.frequency.is_literal() && shape.frequency.literal() < 0)) {
      shape.frequency = -shape.frequency;
      if (shape.sine) coefficient = -coefficient;
    }
    if (!coefficient.is_zero() && !(shape.sine && shape.frequency.is_zero())) sum[shape] += coefficient;
  }

  Series combine(Series sum, const Series& more, Expr factor) {
    for (const auto& [shape, coefficient] : more) add(sum, shape, factor * coefficient);
    return sum;
  }

  Series multiply(const Series& left, const Series& right) {
    Series product;
    for (const auto& [p, a] : left) {
      for (const auto& [q, b] : right) {
        Shape shape{p.power + q.power, p.growth + q.growth, p.frequency + q.frequency, p.sine != q.sine,
                    p.weight * q.weight};
        if (p.frequency.is_zero() || q.frequency.is_zero()) {
          add(product, shape, a * b);
          continue;
        }
        const Expr half = a * b / 2;
        add(product, shape, p.sine && q.sine ? -half : half);
        shape.frequency = p.frequency - q.frequency;
        add(product, shape, q.sine && !p.sine ? -half : half);
      }
    }
    return product;
  }

  std::optional<Series> function_of_line(Op op, Expr line) {
    const Expr rate = by_s_(line);
    if (depends_on(rate, s_)) return std::nullopt;
    const Expr start = Rewriter(std::map<Expr, Expr>{{s_, origin_}})(line);
    Series series;
    if (op == Op::sin || op == Op::cos) {
      add(series, {0, 0, rate, false}, op == Op::sin ? sin(start) : cos(start));
      add(series, {0, 0, rate, true}, op == Op::sin ? cos(start) : -sin(start));
    } else {
      add(series, {0, rate, 0, false}, op == Op::exp ? exp(start) : exp(start) / 2);
      if (op != Op::exp) add(series, {0, -rate, 0, false}, exp(-start) / (op == Op::cosh ? 2 : -2));
    }
    return series;
  }

  std::optional<Series> expand(const Node& node) {
    const Expr a = node.args[0], b = node.args[1];
    switch (node.op) {
      case Op::symbol: return combine({{Shape{1, 0, 0, false}, 1}}, {{Shape{}, origin_}}, 1);
      case Op::neg: return combine({}, get(a), -1);
      case Op::add: return combine(get(a), get(b), 1);
      case Op::sub: return combine(get(a), get(b), -1);
      case Op::mul: return multiply(get(a), get(b));
      case Op::div: return known_.contains(b) ? std::nullopt : std::optional(combine({}, get(a), 1 / b));
      case Op::pow: {
        const long n = as_integer(b).value_or(0);
        if (n < 1 || n > max_expanded_power) return std::nullopt;
        Series power = get(a);
        for (long i = 1; i < n && isize(power) <= max_integrand_terms; ++i) power = multiply(power, get(a));
        return power;
      }
      case Op::sin:
      case Op::cos:
      case Op::sinh:
      case Op::cosh:
      case Op::exp: return function_of_line(node.op, a);
      default: return std::nullopt;
    }
  }

  Expr s_, origin_;
  Derivative by_s_;
  ZeroTest is_zero_;
  std::map<Expr, Series> known_;
};

/// With z = growth + i frequency, ∫ sⁿ e^(zs) ds = e^(zs) Σ_k (−1)ᵏ n!/(n − k)! sⁿ⁻ᵏ/zᵏ⁺¹.
Expr antiderivative(const Shape& shape, Expr s) {
  const Expr g = shape.growth, w = shape.frequency;
  if (g.is_zero() && w.is_zero()) return pow(s, shape.power + 1) / (shape.power + 1);
  const Expr square = g * g + w * w;
  const Expr inverse_re = w.is_zero() ? 1 / g : g / square, inverse_im = g.is_zero() ? -1 / w : -w / square;
  Expr re = inverse_re, im = inverse_im, sum_re, sum_im;
  for (int n = shape.power; n >= 0; --n) {
    sum_re += re * pow(s, n);
    sum_im += im * pow(s, n);
    std::tie(re, im) = std::pair(-n * (re * inverse_re - im * inverse_im), -n * (re * inverse_im + im * inverse_re));
  }
  const Expr cosine = cos(w * s), sine = sin(w * s);
  return exp(g * s) * (shape.sine ? sum_re * sine + sum_im * cosine : sum_re * cosine - sum_im * sine);
}

bool is_power(const Series::value_type& term) {
  return term.first.growth.is_zero() && term.first.frequency.is_zero() && term.first.weight.is_one();
}

bool keeps_its_digits(const Shape& shape, Expr length) {
  if (shape.power > max_sound_degree) return false;
  if (shape.growth.is_zero() && shape.frequency.is_zero()) return true;
  if (!is_constant(shape.growth) || !is_constant(shape.frequency) || !is_constant(length)) return false;
  const double rate = std::hypot(constant_value(shape.growth), constant_value(shape.frequency));
  const double span = std::abs(constant_value(length));
  return rate * span > least_phase + phase_per_power * shape.power &&
         std::abs(constant_value(shape.growth)) * span < most_growth;
}

Expr by_quadrature(Expr s, Expr a, Expr b, Expr f, Purpose purpose) {
  const Expr integral = make(Op::integral, {s, a, b, f});
  return purpose == Purpose::computing && is_constant(integral) ? real(constant_value(integral)) : integral;
}

/// Exact for a polynomial of this degree, which it leaves as it is written.
Expr by_gauss_rule(Expr s, Expr a, Expr b, Expr f, int degree) {
  const LegendreRule rule(LegendreRule::Kind::gauss, degree / 2 + 1);
  Expr sum;
  for (int i = 0; i < rule.count; ++i)
    sum += real(rule.weights[i]) * Rewriter(std::map<Expr, Expr>{{s, a + real(rule.x[i]) * (b - a)}})(f);
  return (b - a) * sum;
}

/// What a switch is on one side of its gap's root.
Expr on_side(const Node& node, bool negative) {
  const auto [a, b, x, y] = node.args;
  switch (node.op) {
    case Op::abs: return negative ? -a : a;
    case Op::sign: return negative ? -1 : 1;
    case Op::min: return negative ? a : b;
    case Op::max: return negative ? b : a;
    default: return negative ? x : y;
  }
}

/// Cuts the range where the integrand first switches at a point that is linear in s. That point may move, and as an
/// end of two integrals its motion shows in their derivatives.
std::optional<Expr> integrate_in_pieces(Expr s, Expr a, Expr b, Expr f, Purpose purpose) {
  constexpr std::size_t most_gaps = 5;  // each doubles the work
  std::set<Expr> gaps;
  for (const Expr e : nodes_of({&f, 1}, {tiers(Tier::branch)})) {
    if (is_switch(e.op()) && depends_on(gap_of(e), s)) gaps.insert(gap_of(e));
  }
  if (gaps.empty() || gaps.size() > most_gaps) return std::nullopt;
  const Expr gap = *gaps.begin(), slope = Derivative(s)(gap), start = zeroing({s})(gap);
  if (slope.is_zero() || slope.reads(all_tiers & ~tiers(Tier::parameter)) || start.reads(tiers(Tier::bound)))
    return std::nullopt;
  if (!ZeroTest()(start + slope * s - gap)) return std::nullopt;  // a sawtooth has a constant slope too
  const Expr root = -start / slope;
  const auto piece = [&](Op clip, bool negative) {
    Rewriter side([&](Expr e) { return is_switch(e.op()) && gap_of(e) == gap ? on_side(e.node(), negative) : e; },
                  {tiers(Tier::branch)});
    return integrate(s, make(clip, {a, root}), make(clip, {b, root}), side(f), purpose);
  };
  const auto whole = [&](bool rising) { return piece(Op::min, rising) + piece(Op::max, !rising); };
  return is_constant(slope) ? whole(constant_value(slope) > 0) : if_less(0, slope, whole(true), whole(false));
}

}  // namespace

std::optional<Expr> closed_antiderivative(Expr s, Expr f) {
  const std::optional<Series> series = Integrand(s, 0).of(f);
  if (!series) return std::nullopt;
  Expr sum;
  for (const auto& [shape, coefficient] : *series) {
    if (!shape.weight.is_one()) return std::nullopt;
    sum += coefficient * antiderivative(shape, s);
  }
  return sum;
}

Expr integrate(Expr s, Expr a, Expr b, Expr f, Purpose purpose) {
  if (const std::optional<Expr> sum = integrate_in_pieces(s, a, b, f, purpose)) return *sum;
  // About a far origin the terms would cancel. The middle of an even range keeps the odd terms at exactly 0, and a wave
  // reads best about 0.
  Expr origin = a == -b ? 0 : a;
  std::optional<Series> series = Integrand(s, origin).of(f);
  const bool is_polynomial = series && std::ranges::all_of(*series, is_power);
  if (purpose == Purpose::reading && !is_polynomial && !origin.is_zero()) series = Integrand(s, origin = 0).of(f);
  if (purpose == Purpose::computing && is_polynomial && !series->empty()) {
    if (const int degree = series->rbegin()->first.power; degree > max_sound_degree)
      return by_gauss_rule(s, a, b, f, degree);
  }
  if (series) {
    Expr sum;
    bool sound = true;
    for (const auto& [shape, coefficient] : *series) {
      if (!shape.weight.is_one()) {
        const Expr way = s - origin, wave = make(shape.sine ? Op::sin : Op::cos, {shape.frequency * way});
        sum += coefficient *
               by_quadrature(s, a, b, pow(way, shape.power) * exp(shape.growth * way) * wave * shape.weight, purpose);
        continue;
      }
      sound = sound && (purpose == Purpose::reading || keeps_its_digits(shape, b - a));
      sum += coefficient * (antiderivative(shape, b - origin) - antiderivative(shape, a - origin));
    }
    if (sound) return sum;
  }
  return by_quadrature(s, a, b, f, purpose);
}

}  // namespace appell::algebra
