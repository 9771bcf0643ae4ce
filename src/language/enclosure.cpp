#include "language/enclosure.h"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "appell/error.h"

namespace appell::language {
namespace {

using Eigen::AlignedBox3d, Eigen::Matrix3d, Eigen::Vector3d;
using Triangles = std::vector<text::Triangle>;

// As shares of the surface's size:
constexpr double weld_share = 2e-7;   // corners this near are one, since single precision may have parted them
constexpr double probe_share = 1e-5;  // how far behind a triangle its solid is sought, at most
constexpr double probe_slope = 1e-3;  // the same, as a share of that triangle's width
constexpr double least_volume_share = 1e-12;
constexpr double rounding_share = 1e-13;
/// The search for solids that overlap looks at about so many pairs of triangles.
constexpr std::size_t probed_pairs = 2'000'000;

Vector3d corner_at(const text::Corner& corner) { return {corner[0], corner[1], corner[2]}; }
Vector3d centroid_of(const text::Triangle& t) { return (corner_at(t[0]) + corner_at(t[1]) + corner_at(t[2])) / 3; }
/// Its length is the area.
Vector3d area_of(const text::Triangle& t) {
  return (corner_at(t[1]) - corner_at(t[0])).cross(corner_at(t[2]) - corner_at(t[0])) / 2;
}
std::string spelled_point(const Vector3d& p) { return fmt::format("({:g}, {:g}, {:g})", p[0], p[1], p[2]); }

/// About the apex, which should be near, so that a surface far from the origin keeps its digits.
Enclosure sum_of_tetrahedra(const Triangles& triangles, const Vector3d& apex, bool is_signed) {
  Enclosure sum;
  for (const text::Triangle& t : triangles) {
    const Vector3d a = corner_at(t[0]) - apex, b = corner_at(t[1]) - apex, c = corner_at(t[2]) - apex, s = a + b + c;
    const double triple = a.dot(b.cross(c)), volume = (is_signed ? triple : std::abs(triple)) / 6;
    sum.volume += volume;
    sum.centre += volume / 4 * s;
    sum.spread += volume / 20 * (a * a.transpose() + b * b.transpose() + c * c.transpose() + s * s.transpose());
  }
  return {sum.volume, apex + sum.centre / sum.volume, sum.spread / sum.volume};
}

/// For corner k of triangle i, at 3 i + k, a number that the corners at the same place share.
std::vector<int> welded_corners(const Triangles& triangles, double gap) {
  std::vector<int> order(3 * triangles.size()), numbers(order.size());
  std::vector<std::array<int, 3>> ranks(order.size());
  std::iota(order.begin(), order.end(), 0);
  for (int axis = 0; axis < 3; ++axis) {
    const auto along = [&](int corner) { return triangles[corner / 3][corner % 3][axis]; };
    std::ranges::sort(order, {}, along);
    for (std::size_t i = 1; i < order.size(); ++i)
      ranks[order[i]][axis] = ranks[order[i - 1]][axis] + (along(order[i]) - along(order[i - 1]) > gap ? 1 : 0);
  }
  std::ranges::sort(order, {}, [&](int corner) { return ranks[corner]; });
  for (std::size_t i = 1; i < order.size(); ++i)
    numbers[order[i]] = numbers[order[i - 1]] + (ranks[order[i]] == ranks[order[i - 1]] ? 0 : 1);
  return numbers;
}

/// Triangles that hang together by their edges.
struct Shell {
  std::vector<int> triangles;
  AlignedBox3d box;
};

/// Throws unless each edge is run through as often one way as the other.
std::vector<Shell> closed_shells(const Triangles& triangles, double size) {
  struct Edge {
    std::pair<int, int> ends;
    int corner, sense;
  };
  const auto after = [](int corner) { return corner - corner % 3 + (corner + 1) % 3; };
  const std::vector<int> numbers = welded_corners(triangles, weld_share * size);
  std::vector<Edge> edges;
  for (int corner = 0; corner < std::ssize(numbers); ++corner) {
    const int from = numbers[corner], to = numbers[after(corner)];
    if (from != to) edges.push_back({std::minmax(from, to), corner, from < to ? 1 : -1});
  }
  std::ranges::stable_sort(edges, {}, &Edge::ends);

  std::vector<int> leaders(triangles.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader = [&](int i) {
    while (leaders[i] != i) i = leaders[i] = leaders[leaders[i]];
    return i;
  };
  const auto place = [&](int corner) { return spelled_point(corner_at(triangles[corner / 3][corner % 3])); };
  for (auto edge = edges.begin(); edge != edges.end();) {
    const Edge first = *edge;
    int balance = 0;
    for (; edge != edges.end() && edge->ends == first.ends; ++edge) {
      balance += edge->sense;
      leaders[leader(edge->corner / 3)] = leader(first.corner / 3);
    }
    if (balance == 0) continue;
    const std::string where = fmt::format("the edge from {} to {}", place(first.corner), place(after(first.corner)));
    if (balance % 2 != 0) {
      throw Error(fmt::format("it is not closed: it is open at {}", where),
                  "export it again as a watertight solid, or give the body's mass, centre and inertia as numbers");
    }
    throw Error(fmt::format("its faces are not wound alike: those at {} face opposite ways", where),
                "make its normals point outward, and export it again");
  }

  std::map<int, Shell> by_leader;
  for (int i = 0; i < std::ssize(triangles); ++i) {
    Shell& shell = by_leader[leader(i)];
    shell.triangles.push_back(i);
    for (const text::Corner& corner : triangles[i]) shell.box.extend(corner_at(corner));
  }
  std::vector<Shell> shells;
  shells.reserve(by_leader.size());
  for (auto& [first, shell] : by_leader) shells.push_back(std::move(shell));
  return shells;
}

/// How often the surface wraps the point, from the solid angles of Van Oosterom and Strackee (1983).
long windings_about(const Vector3d& point, const Triangles& triangles, const std::vector<Shell>& shells) {
  double half_angle = 0;
  for (const Shell& shell : shells) {
    if (!shell.box.contains(point)) continue;
    for (const int i : shell.triangles) {
      const text::Triangle& t = triangles[i];
      const Vector3d a = corner_at(t[0]) - point, b = corner_at(t[1]) - point, c = corner_at(t[2]) - point;
      const double la = a.norm(), lb = b.norm(), lc = c.norm();
      half_angle += std::atan2(a.dot(b.cross(c)), la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb);
    }
  }
  return std::lround(half_angle / (2 * std::numbers::pi));
}

/// Just behind each triangle lies solid, once. The largest triangles of each shell are tried, and all of a small one.
void check_solid_behind(const Triangles& triangles, const std::vector<Shell>& shells, int outward) {
  const auto area = [&](int i) { return area_of(triangles[i]).norm(); };
  for (const Shell& shell : shells) {
    const double size = shell.box.diagonal().norm();
    std::vector<int> tried(std::min(shell.triangles.size(), 1 + probed_pairs / triangles.size() / shells.size()));
    std::ranges::partial_sort_copy(shell.triangles, tried, std::greater<>(), area, area);
    for (const int i : tried) {
      const text::Triangle& t = triangles[i];
      // Off the centroid, where the edge of a solid that touches this one is apt to lie.
      const Vector3d spot = 0.31 * corner_at(t[0]) + 0.327 * corner_at(t[1]) + 0.363 * corner_at(t[2]);
      const double span = (corner_at(t[0]) - spot).norm() + (corner_at(t[1]) - spot).norm();
      if (area(i) == 0) continue;
      const double depth = std::min(probe_share * size, probe_slope * area(i) / span);
      if (depth < weld_share * size && i != tried[0]) continue;  // a sliver, whose normal is not to be trusted
      const long windings =
          outward * windings_about(spot - outward * depth * area_of(t).normalized(), triangles, shells);
      if (windings > 1) {
        throw Error(fmt::format("its solids overlap at {}, where the mass would count twice", spelled_point(spot)),
                    "unite them, or turn the faces of a cavity toward the cavity, and export it again");
      }
      if (windings < 1) {
        throw Error(fmt::format("its part at {} is inside out, or has no thickness", spelled_point(spot)),
                    "make its normals point outward, and export it again");
      }
    }
  }
}

}  // namespace

Enclosure enclosure_of(const Triangles& triangles) {
  AlignedBox3d box;
  for (const text::Triangle& t : triangles) {
    for (const text::Corner& corner : t) box.extend(corner_at(corner));
  }
  const double size = box.diagonal().norm();
  if (!std::isnormal(std::pow(size, 5))) throw Error("its size is 0, or out of all range", "export it in other units");
  const std::vector<Shell> shells = closed_shells(triangles, size);
  const Enclosure rough = sum_of_tetrahedra(triangles, box.center(), true);
  if (std::abs(rough.volume) <= least_volume_share * std::pow(size, 3))
    throw Error("it encloses no volume", "give it a thickness, and make its normals point outward");
  check_solid_behind(triangles, shells, rough.volume > 0 ? 1 : -1);
  const Matrix3d spread = sum_of_tetrahedra(triangles, rough.centre, true).spread;
  // What symmetry makes 0 is exactly that, and so drops out of the equations.
  const auto rounded = [](double scale) {
    return [scale](double x) { return std::abs(x) < rounding_share * scale ? 0 : x; };
  };
  return {std::abs(rough.volume), rough.centre.unaryExpr(rounded(size)),
          spread.unaryExpr(rounded(spread.diagonal().minCoeff()))};
}

Enclosure unsigned_enclosure_of(const Triangles& triangles) {
  Vector3d moment = Vector3d::Zero();
  double area = 0;
  for (const text::Triangle& t : triangles) {
    area += area_of(t).norm();
    moment += area_of(t).norm() * centroid_of(t);
  }
  const Vector3d centre = sum_of_tetrahedra(triangles, moment / area, false).centre;
  const Enclosure about_centre = sum_of_tetrahedra(triangles, centre, false);
  return {about_centre.volume, centre, about_centre.spread};
}

}  // namespace appell::language
