#include "flexible/mesh_regions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "flexible/points.h"

namespace appell::flexible {
namespace {

/// By how much each node may miss a place.
std::vector<double> node_tolerances(const Mesh& mesh) {
  constexpr double share_of_spacing = 0.01;
  std::vector<double> tolerances(mesh.nodes.size(), std::numeric_limits<double>::infinity());
  for (const Cell& cell : mesh.cells) {
    for (const int node : cell.nodes) {
      for (const int other : cell.nodes) {
        if (other == node) continue;
        const double spacing = length(difference(mesh.nodes[node], mesh.nodes[other]));
        tolerances[node] = std::min(tolerances[node], share_of_spacing * spacing);
      }
    }
  }
  return tolerances;
}

std::string add_region(Mesh& mesh, std::string name, const std::function<bool(int)>& holds) {
  Set set;
  for (int node = 0; node < std::ssize(mesh.nodes); ++node) {
    if (holds(node)) set.nodes.push_back(node);
  }
  if (set.nodes.empty()) {
    const auto [low, high] = bounds(mesh);
    throw Error(fmt::format("{} holds no node of the solid, which reaches from [{:g}] to [{:g}]", name,
                            fmt::join(low, ", "), fmt::join(high, ", ")),
                "give it in the solid's own axes, and in metres, after 'scale'");
  }
  for (int facet = 0; facet < std::ssize(mesh.boundary); ++facet) {
    if (std::ranges::all_of(mesh.boundary[facet], holds)) set.facets.push_back(facet);
  }
  for (const auto& [key, other] : mesh.sets) {
    if (!other.flaw && other.nodes == set.nodes && other.facets == set.facets) return key;
  }
  while (mesh.sets.contains(name)) name += '\'';
  mesh.sets[name] = std::move(set);
  return name;
}

std::string region_name(const char* form, const Point& first, const Point& second) {
  return fmt::format("{}([{:g}], [{:g}])", form, fmt::join(first, ", "), fmt::join(second, ", "));
}

}  // namespace

std::string set_on_plane(Mesh& mesh, const Point& point, const Point& normal) {
  const std::string name = region_name("plane", point, normal);
  const double size = std::hypot(normal[0], normal[1], normal[2]);
  if (size == 0) throw Error("the normal of this plane is zero", "give a direction, such as [1, 0, 0]");
  const Point unit = {normal[0] / size, normal[1] / size, normal[2] / size};
  const std::vector<double> tolerances = node_tolerances(mesh);
  const auto side = [&](int node) {
    const double height = scalar_product(difference(mesh.nodes[node], point), unit);
    return std::abs(height) <= tolerances[node] ? 0 : height < 0 ? -1 : 1;
  };
  // There it would catch the few nodes that happen to lie on it.
  for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
    const auto [below, above] = std::ranges::minmax(mesh.cells[cell].nodes, {}, side);
    if (side(below) >= 0 || side(above) <= 0) continue;
    throw Error(fmt::format("{} cuts through element {}, near [{:g}]", name, mesh.cell_tags[cell],
                            fmt::join(mesh.nodes[below], ", ")),
                "move it onto a face, or choose the nodes with box(corner, opposite corner)");
  }
  return add_region(mesh, name, [&](int node) { return side(node) == 0; });
}

std::string set_in_box(Mesh& mesh, const Point& corner, const Point& opposite) {
  const std::vector<double> tolerances = node_tolerances(mesh);
  return add_region(mesh, region_name("box", corner, opposite), [&](int node) {
    for (int i = 0; i < 3; ++i) {
      const auto [low, high] = std::minmax(corner[i], opposite[i]);
      if (std::max(low - mesh.nodes[node][i], mesh.nodes[node][i] - high) > tolerances[node]) return false;
    }
    return true;
  });
}

std::pair<Point, Point> bounds(const Mesh& mesh) {
  Point low = mesh.nodes[0], high = low;
  for (const Point& node : mesh.nodes) {
    for (int i = 0; i < 3; ++i) {
      low[i] = std::min(low[i], node[i]);
      high[i] = std::max(high[i], node[i]);
    }
  }
  return {low, high};
}

}  // namespace appell::flexible
