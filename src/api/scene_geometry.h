// Points in space, and the simple figures that pass through them.
#pragma once

#include <cmath>

#include "appell/scene.h"

namespace appell::drawing {

using Point = Scene::Point;
using Points = std::vector<Point>;
using Column = std::vector<double>;

/// Lengths that differ by less than this share are equal.
constexpr double exact_share = 1e-6;

inline Point operator+(const Point& a, const Point& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Point operator-(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Point operator*(double k, const Point& a) { return {k * a[0], k * a[1], k * a[2]}; }
inline double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
inline double length(const Point& a) { return std::sqrt(dot(a, a)); }
inline Point unit(const Point& a) { return length(a) > 0 ? (1 / length(a)) * a : a; }
inline Point basis(int axis) { return {axis == 0 ? 1.0 : 0, axis == 1 ? 1.0 : 0, axis == 2 ? 1.0 : 0}; }
inline bool are_parallel(const Point& a, const Point& b) {
  return length(cross(a, b)) <= exact_share * length(a) * length(b);
}

/// The inverse of `Pose::point`.
Point local_point(const Scene::Pose& pose, const Point& point);
/// The columns of x, y and z.
std::vector<Column> coordinates_of(const Points& points);
/// The weights of a constant and of the columns whose sum is exactly the values, if there are any.
/// A column that repeats those before it gets 0.
std::optional<Column> exact_fit(const Column& values, std::vector<Column> columns);
/// The line, circle, plane or sphere through all the points, which fill a surface or else a curve.
std::optional<Scene::Guide> figure_through(const Points& points, bool surface);
/// The point of a shape that is nearest to a point, both in the axes of the shape's frame.
Point nearest_point(const Scene::Shape& shape, const Point& point);

}  // namespace appell::drawing
