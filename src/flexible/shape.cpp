#include "flexible/shape.h"

#include <algorithm>

namespace appell::flexible {
namespace {

using Kind = Cell::Kind;

constexpr std::array<Point, 20> brick_nodes = {{{-1, -1, -1}, {1, -1, -1}, {1, 1, -1}, {-1, 1, -1}, {-1, -1, 1},
                                                {1, -1, 1},   {1, 1, 1},   {-1, 1, 1}, {0, -1, -1}, {1, 0, -1},
                                                {0, 1, -1},   {-1, 0, -1}, {0, -1, 1}, {1, 0, 1},   {0, 1, 1},
                                                {-1, 0, 1},   {-1, -1, 0}, {1, -1, 0}, {1, 1, 0},   {-1, 1, 0}}};

void fill_tetrahedron(Shape& shape, bool quadratic) {
  const auto [r, s, t] = shape.xi;
  const std::array<double, 4> L = {1 - r - s - t, r, s, t};
  const std::array<Point, 4> slopes = {{{-1, -1, -1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (int a = 0; a < 4; ++a) {
    shape.values[a] = quadratic ? L[a] * (2 * L[a] - 1) : L[a];
    add_to(shape.slopes[a], quadratic ? 4 * L[a] - 1 : 1, slopes[a]);
  }
  for (int edge = 0; quadratic && edge < 6; ++edge) {
    const auto [a, b] = tetrahedron_edges[edge];
    shape.values[4 + edge] = 4 * L[a] * L[b];
    add_to(shape.slopes[4 + edge], 4 * L[a], slopes[b]);
    add_to(shape.slopes[4 + edge], 4 * L[b], slopes[a]);
  }
}

void fill_brick(Shape& shape, bool quadratic) {
  for (int a = 0; a < (quadratic ? 20 : 8); ++a) {
    const Point& node = brick_nodes[a];
    Point f{}, slope{};
    for (int i = 0; i < 3; ++i) {
      f[i] = node[i] == 0 ? 1 - shape.xi[i] * shape.xi[i] : (1 + node[i] * shape.xi[i]) / 2;
      slope[i] = node[i] == 0 ? -2 * shape.xi[i] : node[i] / 2;
    }
    const bool corrected = quadratic && a < 8;  // so as to vanish at the middles of its edges
    const double value = f[0] * f[1] * f[2], factor = corrected ? scalar_product(node, shape.xi) - 2 : 1;
    shape.values[a] = factor * value;
    add_to(shape.slopes[a], factor, {slope[0] * f[1] * f[2], f[0] * slope[1] * f[2], f[0] * f[1] * slope[2]});
    if (corrected) add_to(shape.slopes[a], value, node);
  }
}

/// Adds each distinct order of these barycentric coordinates.
void add_orbit(Rule& rule, Kind kind, double weight, std::array<double, 4> L) {
  std::ranges::sort(L);
  do {
    rule.weights.push_back(weight);
    rule.shapes.emplace_back(kind, Point{L[1], L[2], L[3]});
  } while (std::ranges::next_permutation(L).found);
}

/// Of degree 2 with 4 points, or of degree 5 with 14.
Rule tetrahedron_rule(Kind kind, bool fuller) {
  Rule rule;
  const auto add_four = [&](double weight, double a) { add_orbit(rule, kind, weight, {a, a, a, 1 - 3 * a}); };
  if (fuller && kind == Kind::tet10) {
    constexpr double b = 0.045503704125649649;
    add_four(0.018781320953002642, 0.31088591926330061);
    add_four(0.012248840519393658, 0.092735250310891226);
    add_orbit(rule, kind, 0.0070910034628469111, {b, b, 0.5 - b, 0.5 - b});
  } else {
    add_four(1.0 / 24, (5 - std::sqrt(5.0)) / 20);
  }
  return rule;
}

Rule brick_rule(Kind kind, bool fuller) {
  Rule rule;
  const auto points = gauss_points(fuller || kind == Kind::hex20 ? 3 : 2);
  for (const auto& [r, u] : points) {
    for (const auto& [s, v] : points) {
      for (const auto& [t, w] : points) {
        rule.weights.push_back(u * v * w);
        rule.shapes.emplace_back(kind, Point{r, s, t});
      }
    }
  }
  return rule;
}

/// A tetrahedron's stress is fitted by a linear field, and a brick's by its own shape functions.
Matrix extrapolation(const Rule& rule, Kind kind) {
  const int points = static_cast<int>(rule.weights.size()), terms = kind == Kind::hex20 ? 20 : corners_of(kind);
  Matrix basis(points, terms), weighted(points, terms);
  for (int q = 0; q < points; ++q) {
    std::copy_n(Shape(kind == Kind::tet10 ? Kind::tet4 : kind, rule.shapes[q].xi).values.begin(), terms,
                basis.row(q).data());
    weighted.row(q) = rule.weights[q] * basis.row(q);
  }
  Matrix fit = solve_positive(basis.transpose() * weighted, weighted.transpose());
  if (kind != Kind::tet10) return fit;
  Matrix all = Matrix::Zero(10, points);
  all.topRows(fit.rows()) = fit;
  for (int edge = 0; edge < 6; ++edge) {
    for (const int end : tetrahedron_edges[edge]) all.row(4 + edge) += 0.5 * fit.row(end);
  }
  return all;
}

}  // namespace

Shape::Shape(Kind kind, const Point& xi) : xi(xi) {
  (is_tetrahedron(kind) ? fill_tetrahedron : fill_brick)(*this, kind == Kind::tet10 || kind == Kind::hex20);
}

Mapping::Mapping(const std::vector<Point>& nodes, const Cell& cell, const Shape& shape) {
  for (std::size_t a = 1; a < cell.nodes.size(); ++a) {
    const Point offset = difference(nodes[cell.nodes[a]], nodes[cell.nodes[0]]);  // keeps digits far from the origin
    for (int i = 0; i < 3; ++i) add_to(tangents[i], shape.slopes[a][i], offset);
  }
  for (int i = 0; i < 3; ++i) normals[i] = vector_product(tangents[(i + 1) % 3], tangents[(i + 2) % 3]);
  determinant = scalar_product(tangents[0], normals[0]);
}

Point Mapping::gradient(const Point& slope) const {
  Point result{};
  const double inverse = 1 / determinant;
  for (int i = 0; i < 3; ++i) add_to(result, slope[i] * inverse, normals[i]);
  return result;
}

const Rule& rule_of(Kind kind, bool fuller) {
  static const auto rules = [] {
    std::array<std::array<Rule, 2>, 4> all;
    for (const Kind each : {Kind::tet4, Kind::tet10, Kind::hex8, Kind::hex20}) {
      for (const int full : {0, 1}) {
        Rule& rule = all[static_cast<int>(each)][full] =
            (is_tetrahedron(each) ? tetrahedron_rule : brick_rule)(each, full == 1);
        rule.to_nodes = extrapolation(rule, each);
      }
    }
    return all;
  }();
  return rules[static_cast<int>(kind)][fuller ? 1 : 0];
}

std::vector<std::array<double, 2>> gauss_points(int count) {
  const double x = std::sqrt(count == 2 ? 1.0 / 3 : 0.6);
  if (count == 2) return {{-x, 1}, {x, 1}};
  return {{-x, 5.0 / 9}, {0, 8.0 / 9}, {x, 5.0 / 9}};
}

}  // namespace appell::flexible
