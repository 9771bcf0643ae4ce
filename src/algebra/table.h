// A function given by rows of numbers, as a polynomial for each piece between two knots.
//
// With n knots, piece p from 1 to n − 1 starts at knot p − 1. Pieces 0 and n lie outside, and hold the end values
// or go on straight.
// A stretch is a run of pieces that an integrator may take as one smooth function. A step holds its stretch, whose
// first and last polynomials then go on past its ends.
// A periodic table has stretches without end. They count from 1 at its first knot, and from −1 backward from there.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "algebra/rational.h"

namespace appell::algebra {

struct Table {
  enum class Kind { linear, spline, pchip };

  /// Through two points or more, with x rising. The spline is the cubic whose third derivative is continuous at the
  /// second knot and at the last but one ("not a knot"); through three points it is the parabola. The pchip has a
  /// continuous slope, and stays between each two neighbouring points (Fritsch and Butland 1984).
  /// One that is `periodic` has no ends: its last point must be its first again, and is joined like any other.
  static Table through(std::string name, Kind kind, std::vector<double> x, const std::vector<double>& y,
                       bool periodic = false);

  std::string name;
  Kind kind = Kind::spline;
  Rational origin;  ///< what the knots, and the argument of a lookup, are counted from
  std::vector<double> knots;
  std::vector<std::array<double, 4>> pieces;  ///< coefficients of the rising powers of x − knots[max(p − 1, 0)]
  std::vector<int> firsts;                    ///< the first piece of each stretch, and then the number of pieces

  bool periodic = false;  ///< then each outer piece is the first inner one again

  /// Makes the outer pieces go on with the slopes of the ends.
  void extend();

  /// Whether the curve swings well past rows that give no sign of a peak there.
  [[nodiscard]] bool overshoots() const;
  /// How far beyond the first or the last knot the held value is as good as any; infinite if the end is level.
  [[nodiscard]] double leeway(bool at_last) const;
  [[nodiscard]] int degree() const { return kind == Kind::linear ? 1 : 3; }
  [[nodiscard]] double span() const { return knots.back() - knots.front(); }
  /// From 1. A knot belongs to the piece that it starts, and the last knot to the piece that it ends.
  [[nodiscard]] double stretch_at(double x) const;
  /// Where a stretch starts and ends. The two outer ones reach to infinity.
  [[nodiscard]] std::pair<double, double> ends(double stretch) const;
  /// Whether a stretch neither lies outside the knots, nor borders on one that does.
  [[nodiscard]] bool is_inner(double stretch) const;
  /// The derivative of this order at x: on the given stretch, or with 0 on the one where x is.
  [[nodiscard]] double at(double x, int order = 0, double stretch = 0) const;
  /// Bounds of the same for all x from `low` to `high`.
  [[nodiscard]] std::pair<double, double> bounds(double low, double high, int order, double stretch) const;
  /// Adds the values of s between a and b at which `argument(s)` passes a knot. It looks for turns of the argument at
  /// 16 places, and so may miss the knots of a quick wiggle.
  void add_crossings(const std::function<double(double)>& argument, double a, double b,
                     std::vector<double>& crossings) const;
};

}  // namespace appell::algebra
