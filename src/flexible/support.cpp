#include "flexible/support.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "flexible/points.h"

namespace appell::flexible {
namespace {

constexpr double in_line = 1e-6;  // how far off a line a node may be, as a share of that line's length

using Nodes = std::vector<int>;

bool on_one_line(const Mesh& mesh, const Nodes& nodes) {
  if (nodes.size() < 3) return true;
  const auto offset = [&](int node) { return difference(mesh.nodes[node], mesh.nodes[nodes[0]]); };
  const Point axis = offset(std::ranges::max(nodes, {}, [&](int node) { return length(offset(node)); }));
  return std::ranges::all_of(nodes, [&](int node) {
    return length(vector_product(axis, offset(node))) <= in_line * scalar_product(axis, axis);
  });
}

}  // namespace

std::vector<int> interior_nodes(const Mesh& mesh, const SolidTask& task) {
  std::vector<const std::string*> owners(mesh.nodes.size());
  for (const int node : mesh.sets.at(task.root).nodes) owners[node] = &task.root;
  for (const std::string& face : task.faces) {
    for (const int node : mesh.sets.at(face).nodes) {
      if (owners[node] != nullptr) {
        const bool root = owners[node] == &task.root;
        throw Error(
            fmt::format("the face '{}' shares nodes with the {} '{}', as at [{:g}]", face, root ? "root" : "face",
                        *owners[node], fmt::join(mesh.nodes[node], ", ")),
            root ? "a face in use moves as a rigid whole: name one apart from the root, or use the solid's own frame"
                 : "each face in use moves as a rigid whole: name faces that do not touch, or one set for both");
      }
      owners[node] = &face;
    }
  }
  // The mesh's reader has seen to it that the cells are joined face to face, so one rigid motion is all there is to
  // stop.
  if (on_one_line(mesh, mesh.sets.at(task.root).nodes)) {
    throw Error(fmt::format("the root '{}' does not hold the solid, which can turn about it", task.root),
                "name a face, or at least three nodes that are not in line");
  }
  Nodes interior;
  for (int node = 0; node < std::ssize(owners); ++node) {
    if (owners[node] == nullptr) interior.push_back(node);
  }
  return interior;
}

}  // namespace appell::flexible
