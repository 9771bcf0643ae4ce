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

/// The slopes of the pchip at its knots: a weighted harmonic mean of the chords', or 0 where they differ in sign. An
/// end takes that of the parabola through three rows, cut to what keeps the shape.
Numbers pchip_slopes(const Numbers& h, const Numbers& d) {
  const int last = isize(h);
  Numbers slopes(last + 1, d[0]);
  if (last == 1) return slopes;
  for (int i = 1; i < last; ++i) {
    const double left = h[i - 1] + 2 * h[i], right = 2 * h[i - 1] + h[i];
    slopes[i] = d[i - 1] * d[i] > 0 ? (left + right) / (left / d[i - 1] + right / d[i]) : 0;
  }
  const auto end = [&](int outer, int inner) {
    const double slope = d[outer] + (d[outer] - d[inner]) * h[outer] / (h[outer] + h[inner]);
    return std::clamp(slope, std::min(0.0, 3 * d[outer]), std::max(0.0, 3 * d[outer]));
  };
  slopes.front() = end(0, 1);
  slopes.back() = end(last - 1, last - 2);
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

int piece_at(const Table& table, double x, int stretch) {
  const int n = isize(table.knots);
  const int first = stretch > 0 ? table.firsts[stretch - 1] : 0;
  const int last = stretch > 0 ? table.firsts[stretch] - 1 : x > table.knots.back() ? n : n - 1;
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

Table Table::through(std::string name, Kind kind, std::vector<double> x, const std::vector<double>& y) {
  Numbers h, d;
  for (int i = 0; i + 1 < isize(x); ++i) {
    h.push_back(x[i + 1] - x[i]);
    d.push_back((y[i + 1] - y[i]) / h[i]);
  }
  const Numbers M = kind == Kind::spline ? curvatures(h, d) : Numbers(x.size());
  const Numbers m = kind == Kind::pchip ? pchip_slopes(h, d) : Numbers();
  Table table{std::move(name), kind, 0, std::move(x), {{y.front(), 0, 0, 0}}, {}};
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
    if (row == 0 || row == n - 1) return 0.0;
    const auto [less, more] = std::minmax({side * (y(row) - y(row - 1)), side * (y(row) - y(row + 1))});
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

int Table::stretch_at(double x) const {
  return static_cast<int>(std::upper_bound(firsts.begin(), firsts.end(), piece_at(*this, x, 0)) - firsts.begin());
}

double Table::width(int stretch) const {
  if (stretch == 1 || stretch == isize(firsts) - 1) return std::numeric_limits<double>::infinity();
  return knots[firsts[stretch] - 1] - knots[firsts[stretch - 1] - 1];
}

double Table::at(double x, int order, int stretch) const {
  return std::isnan(x) ? x : polynomial(*this, piece_at(*this, x, stretch), x, order);
}

std::pair<double, double> Table::bounds(double low, double high, int order, int stretch) const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (!(low < high)) return {at(low, order, stretch), at(high, order, stretch)};
  const int first = piece_at(*this, low, stretch), last = piece_at(*this, high, stretch);
  double least = infinity, most = -infinity;
  for (int p = first; p <= last; ++p) {
    const double from = p == first ? low : knots[p - 1], to = p == last ? high : knots[p];
    // A cubic stays within the hull of its four Bézier points.
    for (const auto& [end, other] : {std::pair(from, to), std::pair(to, from)}) {
      const double value = polynomial(*this, p, end, order), slope = polynomial(*this, p, end, order + 1);
      const double inner = slope == 0 ? value : value + slope * (other - end) / 3;
      if (!std::isfinite(inner)) return {-infinity, infinity};
      const double rounding = slope == 0 ? 0 : 0x1p-50 * (std::abs(value) + std::abs(pieces[p][order]));
      least = std::min({least, value - rounding, inner - rounding});
      most = std::max({most, value + rounding, inner + rounding});
    }
  }
  return {least, most};
}

void Table::add_crossings(const std::function<double(double)>& argument, double a, double b,
                          std::vector<double>& crossings) const {
  constexpr int looks = 16;
  double from = a, start = argument(a);
  for (int i = 1; i <= looks; ++i) {
    const double to = i == looks ? b : a + (b - a) * i / looks, end = argument(to);
    if (std::isfinite(end - start) && start != end) {
      const auto stop = std::upper_bound(knots.begin(), knots.end(), std::max(start, end));
      for (auto knot = std::lower_bound(knots.begin(), stop, std::min(start, end)); knot != stop; ++knot)
        crossings.push_back(crossing(argument, *knot, from, start, to, end));
    }
    std::tie(from, start) = std::pair(to, end);
  }
}

}  // namespace appell::algebra
