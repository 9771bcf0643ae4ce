// The cells' shape functions and quadrature rules, in their own coordinates ξ. A tetrahedron has its corners at the
// origin and at 1 on each axis; a brick runs from −1 to 1.
#pragma once

#include "flexible/matrix.h"
#include "flexible/points.h"

namespace appell::flexible {

using model::Cell;

constexpr int max_cell_nodes = 20;

constexpr bool is_tetrahedron(Cell::Kind kind) { return kind == Cell::Kind::tet4 || kind == Cell::Kind::tet10; }
constexpr int corners_of(Cell::Kind kind) { return is_tetrahedron(kind) ? 4 : 8; }
constexpr Point middle_of(Cell::Kind kind) { return is_tetrahedron(kind) ? Point{0.25, 0.25, 0.25} : Point{}; }

/// The corners between which a quadratic tetrahedron has its other nodes.
constexpr std::array<std::array<int, 2>, 6> tetrahedron_edges = {{{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}}};

struct Shape {
  Shape(Cell::Kind kind, const Point& xi);

  Point xi;
  std::array<double, max_cell_nodes> values{};
  std::array<Point, max_cell_nodes> slopes{};  ///< ∂/∂ξ
};

/// The map from ξ to a cell, at one point.
struct Mapping {
  Mapping(const std::vector<Point>& nodes, const Cell& cell, const Shape& shape);

  /// Turns ∂/∂ξ into ∂/∂X.
  [[nodiscard]] Point gradient(const Point& slope) const;

  std::array<Point, 3> tangents{};  ///< ∂X/∂ξ_i
  std::array<Point, 3> normals{};   ///< ∂ξ_i/∂X, times the determinant
  double determinant = 0;
};

struct Rule {
  std::vector<double> weights;
  std::vector<Shape> shapes;
  Matrix to_nodes;  ///< takes a stress from the points to the nodes, by least squares
};

/// The lesser rule is exact for the stiffness of an undistorted cell, and the fuller one for its mass.
const Rule& rule_of(Cell::Kind kind, bool fuller);

/// Gauss's points from −1 to 1, each with its weight; for a count of 2 or 3.
std::vector<std::array<double, 2>> gauss_points(int count);

}  // namespace appell::flexible
