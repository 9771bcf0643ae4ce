#include "flexible/mesh_order.h"

#include <algorithm>

#include "flexible/shape.h"

namespace appell::flexible {

void raise_tetrahedra(Mesh& mesh) {
  if (mesh.cells[0].kind != Cell::Kind::tet4) return;
  // For each corner: the higher corners that it has an edge to, with the middle of that edge.
  std::vector<std::vector<std::pair<int, int>>> edges(mesh.nodes.size());
  const auto middle = [&](int a, int b) {
    const auto [low, high] = std::minmax(a, b);
    const auto known = std::ranges::find(edges[low], high, &std::pair<int, int>::first);
    if (known != edges[low].end()) return known->second;
    Point point = mesh.nodes[low];
    add_to(point, 0.5, difference(mesh.nodes[high], point));
    mesh.nodes.push_back(point);
    return edges[low].emplace_back(high, static_cast<int>(mesh.nodes.size()) - 1).second;
  };
  for (Cell& cell : mesh.cells) {
    cell.kind = Cell::Kind::tet10;
    for (const auto& [a, b] : tetrahedron_edges) cell.nodes.push_back(middle(cell.nodes[a], cell.nodes[b]));
  }
  for (Facet& facet : mesh.boundary) {
    for (int a = 0; a < 3; ++a) facet.push_back(middle(facet[a], facet[(a + 1) % 3]));
  }
  for (auto& [name, set] : mesh.sets) {
    std::vector<int> middles;
    for (const int low : set.nodes) {
      for (const auto& [high, node] : edges[low]) {
        if (std::ranges::binary_search(set.nodes, high)) middles.push_back(node);
      }
    }
    std::ranges::sort(middles);
    set.nodes.insert(set.nodes.end(), middles.begin(), middles.end());
  }
}

}  // namespace appell::flexible
