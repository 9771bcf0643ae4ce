#include "flexible/element.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace appell::flexible {
namespace {

constexpr double straight_edge = 1e-9;  // how far off its middle an edge's node may be, as a share of the edge
constexpr double flat_cell = 1e-12;     // a volume, as a share of the cube of the cell's size

bool is_curved_tetrahedron(const Mesh& mesh, const Cell& cell) {
  for (int edge = 0; cell.kind == Cell::Kind::tet10 && edge < 6; ++edge) {
    const auto [a, b] = tetrahedron_edges[edge];
    const Point& middle = mesh.nodes[cell.nodes[4 + edge]];
    const Point first = difference(middle, mesh.nodes[cell.nodes[a]]),
                second = difference(mesh.nodes[cell.nodes[b]], middle);
    if (length(difference(first, second)) > straight_edge * length(first)) return true;
  }
  return false;
}

Mapping sound_mapping(const Mesh& mesh, int index, const Shape& shape) {
  const Cell& cell = mesh.cells[index];
  const Mapping map(mesh.nodes, cell, shape);
  const double size = std::max({length(map.tangents[0]), length(map.tangents[1]), length(map.tangents[2])});
  const double least = flat_cell * size * size * size;
  if (map.determinant > least) return map;
  const bool inverted = map.determinant<-least, quadratic = std::ssize(cell.nodes)> corners_of(cell.kind);
  throw Error(
      fmt::format("element {} of '{}' is {}, near [{:g}]", mesh.cell_tags[index], mesh.path,
                  inverted ? "inverted" : "flat", fmt::join(mesh.nodes[cell.nodes[0]], ", ")),
      fmt::format("check the order and the places of its nodes, or mesh again{}",
                  inverted && quadratic ? "; in Gmsh, Mesh.HighOrderOptimize = 1 unfolds curved elements" : ""));
}

}  // namespace

Element::Element(const Mesh& mesh, int cell)
    : functions(static_cast<int>(mesh.cells[cell].nodes.size()) + inner_functions(mesh.cells[cell].kind)),
      rule(rule_of(mesh.cells[cell].kind, is_curved_tetrahedron(mesh, mesh.cells[cell]))),
      samples(rule.weights.size()) {
  const int nodes = static_cast<int>(mesh.cells[cell].nodes.size());
  for (std::size_t q = 0; q < samples.size(); ++q) {
    const Mapping map = sound_mapping(mesh, cell, rule.shapes[q]);
    samples[q].volume = rule.weights[q] * map.determinant;
    for (int a = 0; a < nodes; ++a) samples[q].gradients[a] = map.gradient(rule.shapes[q].slopes[a]);
  }
  if (functions == nodes) return;
  const Mapping centre = sound_mapping(mesh, cell, Shape(Cell::Kind::hex8, {}));
  for (std::size_t q = 0; q < samples.size(); ++q) {
    for (int i = 0; i < 3; ++i)
      add_to(samples[q].gradients[nodes + i], -2 * rule.shapes[q].xi[i] * rule.weights[q] / samples[q].volume,
             centre.normals[i]);
  }
}

// With G_ij = ∫ ∂_i N_a ∂_j N_b, the block of a and b is λ G + μ Gᵀ + μ tr G.
Matrix Element::stiffness(const Material& material) const {
  Matrix K = Matrix::Zero(3 * functions, 3 * functions);
  for (int a = 0; a < functions; ++a) {
    for (int b = 0; b <= a; ++b) {
      std::array<Point, 3> G{};
      for (const Sample& sample : samples) {
        for (int i = 0; i < 3; ++i) add_to(G[i], sample.volume * sample.gradients[a][i], sample.gradients[b]);
      }
      const double trace = G[0][0] + G[1][1] + G[2][2];
      for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j)
          K(3 * a + i, 3 * b + j) = K(3 * b + j, 3 * a + i) =
              material.lambda * G[i][j] + material.mu * (G[j][i] + (i == j ? trace : 0));
      }
    }
  }
  return K;
}

Matrix Element::stress(const Sample& sample, const Material& material, const Matrix& fields,
                       const std::vector<int>& places) const {
  const int count = fields.cols();
  Matrix result = Matrix::Zero(6, count);
  for (int a = 0; a < functions; ++a) {
    const Point& g = sample.gradients[a];
    for (int i = 0; i < 3; ++i) {
      const int next = (i + 1) % 3, last = (i + 2) % 3;
      const auto u = fields.row(3 * places[a] + i);
      result.row(i) += g[i] * u;
      result.row(3 + i) += material.mu * g[next] * u;
      result.row(3 + last) += material.mu * g[last] * u;
    }
  }
  for (int k = 0; k < count; ++k) {
    const double swelling = result(0, k) + result(1, k) + result(2, k);
    for (int i = 0; i < 3; ++i) result(i, k) = material.lambda * swelling + 2 * material.mu * result(i, k);
  }
  return result;
}

Matrix cell_mass(const Mesh& mesh, int cell) {
  const Rule& rule = rule_of(mesh.cells[cell].kind, true);
  const int nodes = static_cast<int>(mesh.cells[cell].nodes.size());
  Matrix M = Matrix::Zero(nodes, nodes);
  for (std::size_t q = 0; q < rule.weights.size(); ++q) {
    const Shape& shape = rule.shapes[q];
    const double volume = rule.weights[q] * sound_mapping(mesh, cell, shape).determinant;
    for (int a = 0; a < nodes; ++a)
      M.row(a) += volume * shape.values[a] * Eigen::RowVectorXd::Map(shape.values.data(), nodes);
  }
  return M;
}

}  // namespace appell::flexible
