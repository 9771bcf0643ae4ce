// Points of a mesh: its centroid, and the cell that holds a given point, by Newton's method in each that is near it.
#include <algorithm>

#include "flexible/shape.h"
#include "flexible/solid.h"

namespace appell::flexible {
namespace {

/// Of a cell's size. A point on a curved surface may miss the mesh of that surface by so much.
constexpr double margin = 5e-3;
constexpr double located = 1e-13;  // of a cell's size
constexpr int max_locating_steps = 50;

/// Whether the point is in the box round the cell's nodes, widened for a curved cell's bulge.
bool is_near(const Mesh& mesh, const Cell& cell, const Point& point) {
  double size = 0, gap = 0;
  for (int i = 0; i < 3; ++i) {
    const auto [low, high] = std::ranges::minmax(cell.nodes, {}, [&](int node) { return mesh.nodes[node][i]; });
    size = std::max(size, mesh.nodes[high][i] - mesh.nodes[low][i]);
    gap = std::max({gap, mesh.nodes[low][i] - point[i], point[i] - mesh.nodes[high][i]});
  }
  return gap <= size / 4;
}

std::optional<Shape> shape_at(const Mesh& mesh, const Cell& cell, const Point& point) {
  Point xi = middle_of(cell.kind);
  for (int pass = 0; pass < max_locating_steps; ++pass) {
    const Shape shape(cell.kind, xi);
    const Mapping map(mesh.nodes, cell, shape);
    Point miss{}, step{};
    for (std::size_t a = 0; a < cell.nodes.size(); ++a)
      add_to(miss, shape.values[a], difference(point, mesh.nodes[cell.nodes[a]]));
    if (length(miss) <= located * (length(map.tangents[0]) + length(map.tangents[1]) + length(map.tangents[2])))
      return shape;
    for (int i = 0; i < 3; ++i) step[i] = scalar_product(map.normals[i], miss) / map.determinant;
    add_to(xi, std::min(1.0, 0.5 / length(step)), step);
  }
  return std::nullopt;
}

/// How far outside its cell ξ is, as a share of the cell; negative within.
double excess(Cell::Kind kind, const Point& xi) {
  const auto [r, s, t] = xi;
  return is_tetrahedron(kind) ? std::max({-r, -s, -t, r + s + t - 1})
                              : (std::max({std::abs(r), std::abs(s), std::abs(t)}) - 1) / 2;
}

}  // namespace

Point centroid(const Mesh& mesh) {
  double volume = 0;
  Point moment{}, result = mesh.nodes[0];
  for (const Cell& cell : mesh.cells) {
    const Rule& rule = rule_of(cell.kind, true);
    for (std::size_t q = 0; q < rule.weights.size(); ++q) {
      const double part = rule.weights[q] * Mapping(mesh.nodes, cell, rule.shapes[q]).determinant;
      volume += part;
      for (std::size_t a = 0; a < cell.nodes.size(); ++a)
        add_to(moment, part * rule.shapes[q].values[a], difference(mesh.nodes[cell.nodes[a]], mesh.nodes[0]));
    }
  }
  add_to(result, 1 / volume, moment);
  return result;
}

std::optional<std::vector<std::pair<int, double>>> locate(const Mesh& mesh, const Point& point) {
  std::optional<std::vector<std::pair<int, double>>> weights;
  double least = margin;
  for (const Cell& cell : mesh.cells) {
    const std::optional<Shape> shape = is_near(mesh, cell, point) ? shape_at(mesh, cell, point) : std::nullopt;
    if (!shape || !(excess(cell.kind, shape->xi) < least)) continue;
    least = excess(cell.kind, shape->xi);
    weights.emplace();
    for (std::size_t a = 0; a < cell.nodes.size(); ++a) weights->emplace_back(cell.nodes[a], shape->values[a]);
    if (least <= 0) break;
  }
  return weights;
}

}  // namespace appell::flexible
