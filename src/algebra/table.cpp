#include "algebra/table.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "algebra/graph.h"

namespace appell::algebra {
namespace {

/// The shares by which rounding may part the slopes of two pieces that are in line, and a value from its level.
constexpr double slope_rounding = 1e-13, value_rounding = 4e-16;

using Numbers = std::vector<double>;

/// How far a spline may stray from one cubic within a stretch, as a share of the range of its values.
constexpr double hidden_share = 1e-4;
/// Of that range, what a curve may swing past its rows, and what a level end may climb in the table's width.
constexpr double level_share = 0.02;
/// How far it may rise above a row that is a peak, beside the greater drop to a neighbour. Between even rows a parabola
/// rises by at most half of this.
constexpr double peak_share = 0.25;

/// The spline's second derivatives M, from the widths h and the slopes d of its chords. A continuous slope needs
///   h[i−1] M[i−1] + 2 (h[i−1] + h[i]) M[i] + h[i] M[i+1] = 6 (d[i] − d[i−1]),
/// and M at each end lies on the line through its two neighbours. With those put in, the diagonal still dominates.
Numbers curvatures(const Numbers& h, const Numbers& d) {
  const int last = isize(h);
  Numbers M(last + 1, last == 2 ? 2 * (d[1] - d[0]) / (h[0] + h[1]) : 0);
  if (last < 3) return M;
  Numbers above(last);
  for (int i = 1; i < last; ++i) {
    const double left = h[i - 1], right = h[i];
    double lower = left, diagonal = 2 * (left + right), upper = right;
    if (i == 1)
      std::tie(diagonal, upper) = std::pair(diagonal + left + left * left / right, right - left * left / right);
    if (i == last - 1)
      std::tie(diagonal, lower) = std::pair(diagonal + right + right * right / left, left - right * right / left);
    diagonal -= lower * above[i - 1];
    above[i] = upper / diagonal;
    M[i] = (6 * (d[i] - d[i - 1]) - lower * M[i - 1]) / diagonal;
  }
  for (int i = last - 2; i >= 1; --i) M[i] -= above[i] * M[i + 1];
  M[0] = M[1] + (M[1] - M[2]) * h[0] / h[1];
  M[last] = M[last - 1] + (M[last - 1] - M[last - 2]) * h[last - 1] / h[last - 2];
  return M;
}

/// The same where the last knot is the first again. Each inner M is solved for as own + share × M[0], and the
/// equation of that knot then gives M[0].
Numbers periodic_curvatures(const Numbers& h, const Numbers& d) {
  const int last = isize(h);
  Numbers own(last + 1), share(last + 1, 1), above(last);
  for (int i = 1; i < last; ++i) {
    const double diagonal = 2 * (h[i - 1] + h[i]) - h[i - 1] * above[i - 1];
    above[i] = h[i] / diagonal;
    own[i] = (6 * (d[i] - d[i - 1]) - h[i - 1] * own[i - 1]) / diagonal;
    share[i] = -h[i - 1] * share[i - 1] / diagonal;
  }
  for (int i = last - 1; i >= 1; --i) {
    own[i] -= above[i] * own[i + 1];
    share[i] -= above[i] * share[i + 1];
  }
  const double first = (6 * (d.front() - d.back()) - h.back() * own[last - 1] - h.front() * own[1]) /
                       (h.back() * (2 + share[last - 1]) + h.front() * (2 + share[1]));
  for (int i = 0; i <= last; ++i) own[i] += share[i] * first;
  return own;
}

/// The slopes of the pchip at its knots: a weighted harmonic mean of the chords', or 0 where they differ in sign. An
/// end takes that of the parabola through three rows, cut to what keeps the shape.
Numbers pchip_slopes(const Numbers& h, const Numbers& d, bool periodic) {
  const int last = isize(h);
  Numbers slopes(last + 1, d[0]);
  if (last == 1) return slopes;
  const auto between = [&](int before, int after) {
    const double left = h[before] + 2 * h[after], right = 2 * h[before] + h[after];
    return d[before] * d[after] > 0 ? (left + right) / (left / d[before] + right / d[after]) : 0;
  };
  for (int i = 1; i < last; ++i) slopes[i] = between(i - 1, i);
  const auto end = [&](int outer, int inner) {
    const double slope = d[outer] + (d[outer] - d[inner]) * h[outer] / (h[outer] + h[inner]);
    return std::clamp(slope, std::min(0.0, 3 * d[outer]), std::max(0.0, 3 * d[outer]));
  };
  slopes.front() = periodic ? between(last - 1, 0) : end(0, 1);
  slopes.back() = periodic ? slopes.front() : end(last - 1, last - 2);
  return slopes;
}

double range_of(const Table& table) {
  const auto [least, most] = std::ranges::minmax(table.pieces, {}, [](const auto& piece) { return piece[0]; });
  return most[0] - least[0];
}

/// Lines part at each change of slope. A spline parts before the jumps of its higher derivatives could add up to a
/// pulse that a step might miss: so at every knot of rough data, and seldom in smooth data however dense.
std::vector<int> stretches(const Table& table) {
  const double range = range_of(table);
  const int n = isize(table.knots), top = table.degree();
  std::vector<int> firsts = {0, 1};
  double jumps = 0, bends = 0;
  for (int p = 2; p < n; ++p) {
    jumps += std::abs(table.pieces[p][top] - table.pieces[p - 1][top]);
    if (table.kind == Table::Kind::pchip) {
      const auto& before = table.pieces[p - 1];
      bends += std::abs(table.pieces[p][2] - before[2] - 3 * before[3] * (table.knots[p - 1] - table.knots[p - 2]));
    }
    const double length = table.knots[p] - table.knots[firsts.back() - 1];
    const bool parts = table.kind == Table::Kind::linear
                           ? jumps > slope_rounding * std::abs(table.pieces[p][top])
                           : (jumps * length + bends) * length * length > hidden_share * range;
    if (!parts) continue;
    firsts.push_back(p);
    jumps = bends = 0;
  }
  firsts.insert(firsts.end(), {n, n + 1});
  return firsts;
}

/// How many stretches lie between the first knot and the last.
int inner_count(const Table& table) { return isize(table.firsts) - 3; }

/// A stretch, as one of the table's own rows that is shifted by whole periods. Own stretches count as those of a table
/// that does not repeat, and 0 stands for any.
struct Shifted {
  int own = 0;
  double shift = 0;
};

double periods_before(const Table& table, double x) { return std::floor((x - table.knots.front()) / table.span()); }

/// With no stretch given, the shift is that of x. A stretch may come with the rounding of a probe.
Shifted shifted(const Table& table, double stretch, double x) {
  const bool is_given = std::isfinite(stretch) && stretch != 0;
  if (!table.periodic) return {is_given && stretch > 0 ? static_cast<int>(std::lround(stretch)) : 0, 0};
  if (!is_given) return {0, table.span() * periods_before(table, x)};
  const double count = inner_count(table), from_first = std::round(stretch) - (stretch > 0 ? 1 : 0);
  const double periods = std::floor(from_first / count);
  return {2 + static_cast<int>(std::clamp(from_first - count * periods, 0.0, count - 1)), table.span() * periods};
}

/// Of an x that is shifted already.
int piece_at(const Table& table, double x, int stretch) {
  const int n = isize(table.knots);
  const bool is_past = x > table.knots.back() && !table.periodic;
  const int first = stretch > 0 ? table.firsts[stretch - 1] : table.periodic ? 1 : 0;
  const int last = stretch > 0 ? table.firsts[stretch] - 1 : is_past ? n : n - 1;
  const auto knots = table.knots.begin();
  return static_cast<int>(std::upper_bound(knots + first, knots + last, x) - knots);
}

double polynomial(const Table& table, int piece, double x, int order) {
  const auto& [c0, c1, c2, c3] = table.pieces[piece];
  const double u = x - table.knots[std::max(piece - 1, 0)];
  if (piece == 0 || piece == isize(table.knots)) return order == 0 ? c0 + (c1 == 0 ? 0 : c1 * u) : order == 1 ? c1 : 0;
  switch (order) {
    case 0: return x == table.knots[piece] ? table.pieces[piece + 1][0] : c0 + u * (c1 + u * (c2 + u * c3));
    case 1: return c1 + u * (2 * c2 + 3 * u * c3);
    case 2: return 2 * c2 + 6 * u * c3;
    case 3: return 6 * c3;
    default: return 0;
  }
}

using Bounds = std::pair<double, double>;
constexpr double unbounded = std::numeric_limits<double>::infinity();

/// For a range that is shifted already.
Bounds bounds_in_rows(const Table& table, double low, double high, int order, int stretch) {
  const int first = piece_at(table, low, stretch), last = piece_at(table, high, stretch);
  double least = unbounded, most = -unbounded;
  for (int p = first; p <= last; ++p) {
    const double from = p == first ? low : table.knots[p - 1], to = p == last ? high : table.knots[p];
    // A cubic stays within the hull of its four Bézier points.
    for (const auto& [end, other] : {std::pair(from, to), std::pair(to, from)}) {
      const double value = polynomial(table, p, end, order), slope = polynomial(table, p, end, order + 1);
      const double inner = slope == 0 ? value : value + slope * (other - end) / 3;
      if (!std::isfinite(inner)) return {-unbounded, unbounded};
      const double rounding = slope == 0 ? 0 : 0x1p-50 * (std::abs(value) + std::abs(table.pieces[p][order]));
      least = std::min({least, value - rounding, inner - rounding});
      most = std::max({most, value + rounding, inner + rounding});
    }
  }
  return {least, most};
}

/// Where f passes `level`, given that it does between a and b. The first chord finds it if f is a line.
double crossing(const std::function<double(double)>& f, double level, double a, double fa, double b, double fb) {
  double s = a;
  for (int pass = 0; pass < 60; ++pass) {
    s = pass % 3 == 2 ? (a + b) / 2 : a + (b - a) * ((level - fa) / (fb - fa));
    const double value = f(s);
    if (!(std::abs(value - level) > value_rounding * std::max(std::abs(fa), std::abs(fb))) || s == a || s == b) break;
    ((value < level) == (fa < level) ? std::tie(a, fa) : std::tie(b, fb)) = std::pair(s, value);
  }
  return s;
}

}  // namespace

Table Table::through(std::string name, Kind kind, std::vector<double> x, const std::vector<double>& y, bool periodic) {
  Numbers h, d;
  for (int i = 0; i + 1 < isize(x); ++i) {
    h.push_back(x[i + 1] - x[i]);
    d.push_back((y[i + 1] - y[i]) / h[i]);
  }
  const Numbers M = kind != Kind::spline ? Numbers(x.size()) : periodic ? periodic_curvatures(h, d) : curvatures(h, d);
  const Numbers m = kind == Kind::pchip ? pchip_slopes(h, d, periodic) : Numbers();
  Table table{std::move(name), kind, 0, std::move(x), {{y.front(), 0, 0, 0}}, {}, periodic};
  table.pieces.reserve(y.size() + 1);
  for (int i = 0; i < isize(h); ++i) {
    if (kind == Kind::pchip) {
      table.pieces.push_back(
          {y[i], m[i], (3 * d[i] - 2 * m[i] - m[i + 1]) / h[i], (m[i] + m[i + 1] - 2 * d[i]) / h[i] / h[i]});
    } else {
      table.pieces.push_back({y[i], d[i] - h[i] * (2 * M[i] + M[i + 1]) / 6, M[i] / 2, (M[i + 1] - M[i]) / (6 * h[i])});
    }
  }
  table.pieces.push_back({y.back(), 0, 0, 0});
  if (periodic) table.pieces.front() = table.pieces.back() = table.pieces[1];
  table.firsts = stretches(table);
  return table;
}

void Table::extend() {
  pieces.front()[1] = at(knots.front(), 1);
  pieces.back()[1] = at(knots.back(), 1);
}

bool Table::overshoots() const {
  constexpr int looks = 16;
  const int n = isize(knots);
  const double allowed = level_share * range_of(*this);
  const auto y = [&](int row) { return pieces[row + 1][0]; };
  // What a row adds to that on this side, by standing out there from both of its neighbours.
  const auto room = [&](int row, double side) {
    const bool is_end = row == 0 || row == n - 1;
    if (is_end && !periodic) return 0.0;
    const double before = y(is_end ? n - 2 : row - 1), after = y(is_end ? 1 : row + 1);
    const auto [less, more] = std::minmax({side * (y(row) - before), side * (y(row) - after)});
    return less > 0 ? peak_share * more : 0;
  };
  for (int row = 0; row + 1 < n; ++row) {
    for (const double side : {1.0, -1.0}) {
      const double most = std::max(side * y(row) + room(row, side), side * y(row + 1) + room(row + 1, side)) + allowed;
      for (int k = 1; k < looks; ++k) {
        if (side * polynomial(*this, row + 1, knots[row] + (knots[row + 1] - knots[row]) * k / looks, 0) > most)
          return true;
      }
    }
  }
  return false;
}

double Table::leeway(bool at_last) const {
  const int row = at_last ? isize(knots) - 2 : 0;
  const double chord = (pieces[row + 2][0] - pieces[row + 1][0]) / (knots[row + 1] - knots[row]),
               range = range_of(*this);
  const double slope = std::min(std::abs(chord), std::abs(at(at_last ? knots.back() : knots.front(), 1)));
  if (slope * (knots.back() - knots.front()) <= level_share * range) return std::numeric_limits<double>::infinity();
  return hidden_share * range / slope;
}

double Table::stretch_at(double x) const {
  const double periods = periodic ? periods_before(*this, x) : 0;
  const int piece = piece_at(*this, periodic ? x - span() * periods : x, 0);
  const auto own = static_cast<double>(std::upper_bound(firsts.begin(), firsts.end(), piece) - firsts.begin());
  return periodic ? periods * inner_count(*this) + own - (periods < 0 ? 2 : 1) : own;
}

std::pair<double, double> Table::ends(double stretch) const {
  const auto [own, shift] = shifted(*this, stretch, 0);
  return {own <= 1 ? -unbounded : shift + knots[firsts[own - 1] - 1],
          own == 0 || own == isize(firsts) - 1 ? unbounded : shift + knots[firsts[own] - 1]};
}

bool Table::is_inner(double stretch) const {
  return periodic ? std::isfinite(stretch) && stretch != 0 : stretch > 2 && stretch <= inner_count(*this);
}

double Table::at(double x, int order, double stretch) const {
  const auto [own, shift] = shifted(*this, stretch, x);
  x -= shift;
  return std::isnan(x) ? x : polynomial(*this, piece_at(*this, x, own), x, order);
}

std::pair<double, double> Table::bounds(double low, double high, int order, double stretch) const {
  if (!(low < high)) return {at(low, order, stretch), at(high, order, stretch)};
  const auto [own, shift] = shifted(*this, stretch, low);
  if (!periodic || own > 0 || high - shift < knots.back())
    return bounds_in_rows(*this, low - shift, high - shift, order, own);
  if (!(high - low < span())) return bounds_in_rows(*this, knots.front(), knots.back(), order, 0);
  const Bounds before = bounds_in_rows(*this, low - shift, knots.back(), order, 0),
               after = bounds_in_rows(*this, knots.front(), high - (shift + span()), order, 0);
  return {std::min(before.first, after.first), std::max(before.second, after.second)};
}

void Table::add_crossings(const std::function<double(double)>& argument, double a, double b,
                          std::vector<double>& crossings) const {
  constexpr int looks = 16;
  constexpr double most_periods = 1000;  // between two looks; with more, the quadrature is left to give up
  double from = a, start = argument(a);
  for (int i = 1; i <= looks; ++i) {
    const double to = i == looks ? b : a + (b - a) * i / looks, end = argument(to);
    const auto [low, high] = std::minmax({start, end});
    const double first = periodic ? periods_before(*this, low) : 0;
    const double more = periodic ? periods_before(*this, high) - first : 0;
    for (int k = 0; std::isfinite(end - start) && start != end && more < most_periods && k <= more; ++k) {
      const double shift = (first + k) * span();
      const auto stop = std::upper_bound(knots.begin(), knots.end() - (periodic ? 1 : 0), high - shift);
      for (auto knot = std::lower_bound(knots.begin(), stop, low - shift); knot != stop; ++knot)
        crossings.push_back(crossing(argument, *knot + shift, from, start, to, end));
    }
    std::tie(from, start) = std::pair(to, end);
  }
}

}  // namespace appell::algebra
