#include "tape/interval.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "algebra/table.h"
#include "tape/kernels.h"

namespace appell::tape {
namespace {

using algebra::Op;
using std::numbers::pi;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr Interval everything{-infinity, infinity};

/// The least range that holds these values and their rounding.
Interval around(std::initializer_list<double> values) {
  Interval range{infinity, -infinity};
  int undefined = 0;
  for (const double value : values) {
    range = {std::min(range.low, value), std::max(range.high, value)};
    undefined += std::isnan(value) ? 1 : 0;
  }
  if (undefined == isize(values)) return {*values.begin(), *values.begin()};
  if (undefined > 0) return everything;
  constexpr double down = 1 - 0x1p-52, up = 1 + 0x1p-52;
  return {range.low * (range.low > 0 ? down : up), range.high * (range.high > 0 ? up : down)};
}

bool holds_zero(Interval x) { return x.low <= 0 && x.high >= 0; }
Interval operator-(Interval x) { return {-x.high, -x.low}; }
Interval operator+(Interval x, Interval y) { return around({x.low + y.low, x.high + y.high}); }
Interval operator*(Interval x, Interval y) {
  return around({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high});
}
Interval size(Interval x) { return around({holds_zero(x) ? 0 : std::abs(x.low), std::abs(x.low), std::abs(x.high)}); }
Interval truth(bool surely, bool possibly) { return {surely ? 1.0 : 0.0, possibly ? 1.0 : 0.0}; }

/// Whether the range holds phase + k × period for some k.
bool passes(Interval x, double phase, double period) {
  return phase + period * std::ceil((x.low - phase) / period) <= x.high;
}

Interval wave(Interval x, bool sine) {
  const double crest = sine ? pi / 2 : 0, a = sine ? std::sin(x.low) : std::cos(x.low);
  return around({passes(x, crest, 2 * pi) ? 1 : a, passes(x, crest + pi, 2 * pi) ? -1 : a, a,
                 sine ? std::sin(x.high) : std::cos(x.high)});
}

Interval function(Op op, Interval x, Interval y) {
  const auto f = [op](double a, double b) { return call(a, b, static_cast<int>(op)); };
  if (op == Op::floor) return {std::floor(x.low), std::floor(x.high)};
  if (op == Op::tan && passes(x, pi / 2, pi)) return everything;
  if (op == Op::atan2 && holds_zero(x) && y.low <= 0 && x.low < x.high) return {-pi, pi};
  if (op == Op::cosh) x = size(x);
  const double middle = op == Op::pow && holds_zero(x) ? 0 : x.low;
  return around({f(x.low, y.low), f(x.low, y.high), f(x.high, y.low), f(x.high, y.high), f(middle, y.low)});
}

Interval table(const algebra::Lookup& lookup, Interval x, double stretch) {
  const auto [low, high] = lookup.table->bounds(x.low, x.high, lookup.order, stretch);
  return {low, high};
}

Interval integral(const Tape& integrand, const Interval* cells) {
  const int count = argument_count(integrand);
  std::vector<double> low(count), high(count);
  for (int i = 0; i < count; ++i) std::tie(low[i], high[i]) = std::pair(cells[i].low, cells[i].high);
  return around({integrate(&integrand, low.data()), integrate(&integrand, high.data())});
}

}  // namespace

void enclose(const Tape& tape, const std::vector<Interval>& arguments, std::vector<Interval>& results,
             std::vector<Interval>& cells) {
  std::vector<Interval>& x = cells;
  x.resize(tape.cells);
  results.resize(tape.results.size());
  for (int i = 0; i < isize(results); ++i) results[i] = {tape.results[i], tape.results[i]};
  for (int i = 0; i < isize(tape.image); ++i) {
    x[i] = i < isize(tape.inputs) ? arguments[tape.inputs[i]] : Interval{tape.image[i], tape.image[i]};
  }
  for (const auto& [code, to, a, b, c] : tape.code) {
    const Interval p = x[a], q = operand_count(code) > 1 ? x[b] : p;
    const Interval product = code < Code::multiply || code > Code::subtract_product ? p
                             : a == b                                               ? size(p) * size(p)
                                                                                    : p * q;
    switch (code) {
      case Code::add: x[to] = p + q; break;
      case Code::subtract: x[to] = p + -q; break;
      case Code::multiply: x[to] = product; break;
      case Code::divide: x[to] = holds_zero(q) ? everything : p * around({1 / q.low, 1 / q.high}); break;
      case Code::negate: x[to] = -p; break;
      case Code::sqrt: x[to] = around({std::sqrt(holds_zero(p) ? 0 : p.low), std::sqrt(p.high)}); break;
      case Code::abs: x[to] = size(p); break;
      case Code::multiply_add: x[to] = product + x[c]; break;
      case Code::multiply_subtract: x[to] = product + -x[c]; break;
      case Code::subtract_product: x[to] = x[c] + -product; break;
      case Code::less: x[to] = truth(p.high < q.low, p.low < q.high); break;
      case Code::at_most: x[to] = truth(p.high <= q.low, p.low <= q.high); break;
      case Code::differs: x[to] = truth(p.high < q.low || q.high < p.low, p.low != q.high || p.high != q.low); break;
      case Code::ordered: x[to] = truth(!std::isunordered(p.low, q.low), !std::isunordered(p.low, q.low)); break;
      case Code::select:
        x[to] = p.low > 0 ? q : p.high == 0 ? x[c] : around({q.low, q.high, x[c].low, x[c].high});
        break;
      case Code::call: x[to] = function(static_cast<Op>(c), p, q); break;
      case Code::table: x[to] = table(tape.lookups[c], p, q.low); break;
      case Code::pass: x[to] = p; break;
      case Code::sines:
        for (int i = 0; i < b; ++i) {
          x[to + i] = wave(x[a + i], true);
          x[to + padded(b) + i] = wave(x[a + i], false);
        }
        break;
      case Code::integrate: x[to] = integral(tape.integrands[b], &x[a]); break;
      case Code::output: results[to] = p; break;
    }
  }
}

}  // namespace appell::tape
