#include "api/scene_geometry.h"

#include <algorithm>
#include <numeric>

namespace appell::drawing {
namespace {

double column_product(const Column& a, const Column& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add_multiple(Column& sum, double factor, const Column& column) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * column[i];
}

}  // namespace

Point local_point(const Scene::Pose& pose, const Point& point) {
  const Point r = point - pose.origin;
  return r[0] * pose.R[0] + r[1] * pose.R[1] + r[2] * pose.R[2];
}

std::vector<Column> coordinates_of(const Points& points) {
  std::vector<Column> columns(3, Column(points.size()));
  for (std::size_t k = 0; k < points.size(); ++k) {
    for (int i = 0; i < 3; ++i) columns[i][k] = points[k][i];
  }
  return columns;
}

std::optional<Column> exact_fit(const Column& values, std::vector<Column> columns) {
  // Gram and Schmidt's method. Each column that is kept remembers which sum of the given ones it is.
  columns.insert(columns.begin(), Column(values.size(), 1));
  std::vector<std::pair<Column, Column>> kept;
  const auto reduce = [&kept](Column& column, Column& sum) {
    const double before = column_product(column, column);
    for (const auto& [other, its_sum] : kept) {
      const double share = column_product(column, other) / column_product(other, other);
      add_multiple(column, -share, other);
      add_multiple(sum, -share, its_sum);
    }
    return column_product(column, column) <= exact_share * exact_share * before;
  };
  for (std::size_t k = 0; k < columns.size(); ++k) {
    Column sum(columns.size());
    sum[k] = 1;
    if (!reduce(columns[k], sum)) kept.emplace_back(columns[k], sum);
  }
  Column rest = values, weights(columns.size());
  if (!reduce(rest, weights)) return std::nullopt;
  for (double& weight : weights) weight = -weight;
  return weights;
}

std::optional<Scene::Guide> figure_through(const Points& points, bool surface) {
  using enum Scene::Guide::Kind;
  const Point first = points[0];
  const auto farthest = [&](const auto& by) {
    return *std::ranges::max_element(points, {}, [&](const Point& p) { return by(p - first); }) - first;
  };
  const Point along = farthest(length);
  const double tolerance = exact_share * length(along);
  const Point across = cross(unit(along), farthest([&](const Point& r) { return length(cross(along, r)); }));
  if (length(across) <= tolerance) return Scene::Guide{0, 0, line, first, unit(along)};
  const Point normal = unit(across);
  const bool flat =
      std::abs(dot(normal, farthest([&](const Point& r) { return std::abs(dot(normal, r)); }))) <= tolerance;
  if (flat && surface) return Scene::Guide{0, 0, plane, first, normal};
  if (!flat && !surface) return std::nullopt;

  // On a sphere about c, |r|² = 2 c·r.
  const std::array<Point, 3> axes = {unit(along), cross(normal, unit(along)), flat ? Point{} : normal};
  Points seen(points.size());
  Column squares(points.size());
  for (std::size_t k = 0; k < points.size(); ++k) {
    const Point r = points[k] - first;
    seen[k] = {dot(r, axes[0]), dot(r, axes[1]), dot(r, axes[2])};
    squares[k] = dot(r, r) / 2;
  }
  const std::optional<Column> fit = exact_fit(squares, coordinates_of(seen));
  if (!fit) return std::nullopt;
  const Point centre = (*fit)[1] * axes[0] + (*fit)[2] * axes[1] + (*fit)[3] * axes[2];
  return Scene::Guide{0, 0, flat ? circle : sphere, first + centre, normal, length(centre)};
}

Point nearest_point(const Scene::Shape& shape, const Point& point) {
  using enum Scene::Shape::Kind;
  Point p = local_point(shape.pose, point);
  const Point& sizes = shape.sizes;
  const auto within = [](double x, double edge) { return std::clamp(x, -std::abs(edge) / 2, std::abs(edge) / 2); };
  const Point radial = {p[0], p[1], 0};
  switch (shape.kind) {
    case rod: p = length(sizes) > 0 ? std::clamp(dot(p, sizes) / dot(sizes, sizes), 0.0, 1.0) * sizes : sizes; break;
    case box: p = {within(p[0], sizes[0]), within(p[1], sizes[1]), within(p[2], sizes[2])}; break;
    case sphere: p = std::min(length(p), sizes[0]) * unit(p); break;
    case ring: p = sizes[0] * unit(radial); break;
    case mesh: break;  // which is taken to reach all that hangs from it
    default: p = std::min(length(radial), sizes[0]) * unit(radial) + within(p[2], sizes[1]) * basis(2);
  }
  return shape.pose.point(p);
}

}  // namespace appell::drawing
