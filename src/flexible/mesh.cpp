#include "flexible/mesh.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "flexible/mesh_topology.h"
#include "text/encoding.h"

namespace appell::flexible {
namespace {

/// Names keep their signs.
std::string in_plain_signs(std::string_view line) {
  const std::size_t name = std::min(line.find('"'), line.size());
  return text::with_twins(line.substr(0, name)).append(line.substr(name));
}

/// The content tells the format, whatever the file is called.
Listing read_listing(const text::DataFile& file, const text::Notify& warn, const text::Files& included) {
  // The zeros of a binary file are not those of UTF-16.
  const bool is_gmsh = file.bytes.starts_with("$MeshFormat") || file.bytes.find("\n$MeshFormat") != std::string::npos;
  if (is_gmsh && (file.bytes.find('\0') != std::string::npos || text::is_ascii(file.bytes)))
    return read_gmsh(file.path, file.bytes);
  std::string text = text::as_utf8(file.bytes);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) throw Spot{file.path}.error("the file is empty", "export the mesh again");
  if (text[first] != '*' && (text[first] == '$' || text.find("$MeshFormat") != std::string::npos))
    return read_gmsh(file.path, text::each_foreign_line(std::move(text), in_plain_signs));
  const bool has_card = text.find("\n*") != std::string::npos || text.find("\r*") != std::string::npos;
  if (text[first] == '*' || (has_card && text.find('\0') == std::string::npos))
    return read_abaqus(file.path, std::move(text), warn, included);
  throw Spot{file.path}.error("this is neither a Gmsh mesh nor an Abaqus input file",
                              "open it in Gmsh, mesh its volume, and export that as .msh or .inp");
}

Cell::Kind kind_of(const Listing::Element& cell) {
  if (cell.corners == 4) return cell.nodes.size() == 4 ? Cell::Kind::tet4 : Cell::Kind::tet10;
  return cell.nodes.size() == 8 ? Cell::Kind::hex8 : Cell::Kind::hex20;
}

void make_rising(std::vector<int>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

class Builder {
 public:
  explicit Builder(const Listing& listing)
      : listing_(listing), topology_(listing), node_of_(listing.points.size(), -1) {}

  Mesh build(double scale) {
    mesh_.path = listing_.paths[0];
    keep_nodes(scale);
    for (const int index : topology_.cells()) {
      const Listing::Element& cell = listing_.elements[index];
      mesh_.cells.push_back({kind_of(cell), renumbered(cell.nodes)});
      mesh_.cell_tags.push_back(cell.tag);
    }
    facets_from_.resize(mesh_.nodes.size());
    for (const auto& [cell, side] : topology_.boundary()) {
      const Facet& facet = mesh_.boundary.emplace_back(renumbered(facet_of(listing_.elements[cell], side)));
      facets_from_[facet[0]].push_back(std::ssize(mesh_.boundary) - 1);
    }
    for (const auto& [name, group] : listing_.groups) mesh_.sets[name] = make_set(name, group);
    return std::move(mesh_);
  }

 private:
  void keep_nodes(double scale) {
    for (const int index : topology_.cells()) {
      for (const int node : listing_.elements[index].nodes) node_of_[node] = 0;
    }
    for (std::size_t node = 0; node < node_of_.size(); ++node) {
      if (node_of_[node] < 0) continue;
      node_of_[node] = std::ssize(mesh_.nodes);
      for (double& coordinate : mesh_.nodes.emplace_back(listing_.points[node])) {
        coordinate *= scale;
        if (std::isfinite(coordinate)) continue;
        throw Spot{mesh_.path}.error(fmt::format("node {} is too far away", listing_.point_tags[node]),
                                     "check 'scale'");
      }
    }
  }

  /// Without those that are in no cell.
  [[nodiscard]] std::vector<int> renumbered(std::vector<int> nodes) const {
    for (int& node : nodes) node = node_of_[node];
    std::erase(nodes, -1);
    return nodes;
  }

  void add_face(Set& set, const Topology::Face& face) const {
    for (const int node : facet_of(listing_.elements[face.side.first], face.side.second))
      set.nodes.push_back(node_of_[node]);
    if (face.facet >= 0) set.facets.push_back(face.facet);
  }

  [[nodiscard]] Set faces_of(const std::string& name, const Listing::Group& group) const {
    Set set{{}, {}, group.flaw};
    for (const auto& [index, named] : group.sides) {
      const Listing::Element& cell = listing_.elements[index];
      for (int side = 0; side < count_sides(cell); ++side) {
        if (named >= 0 && side != named) continue;
        const Topology::Face* face = topology_.find(facet_of(cell, side), cell.corners == 8 ? 4 : 3);
        if (face != nullptr && (named >= 0 || face->facet >= 0)) add_face(set, *face);
      }
    }
    for (const int index : group.elements) {
      const Listing::Element& element = listing_.elements[index];
      if (element.dimension != 2) continue;
      if (const Topology::Face* face = topology_.find(element.nodes, element.corners)) {
        add_face(set, *face);
      } else if (!set.flaw) {
        set.flaw = listing_.spot_of(element).error(
            fmt::format("element {} of the set {} is no face of the solid", element.tag, shown(name)),
            "name only surfaces of the meshed volume");
      }
    }
    return set;
  }

  /// Where one name has several meanings, faces come first, then nodes and edges, and last whole cells.
  [[nodiscard]] Set make_set(const std::string& name, const Listing::Group& group) const {
    Set set = faces_of(name, group);
    const bool has_faces = !set.nodes.empty();
    const auto add_nodes = [&](const std::vector<int>& nodes) {
      for (const int node : renumbered(nodes)) set.nodes.push_back(node);
    };
    const auto add_elements = [&](int least, int most) {
      for (const int index : group.elements) {
        const Listing::Element& element = listing_.elements[index];
        if (element.dimension >= least && element.dimension <= most) add_nodes(element.nodes);
      }
    };
    add_elements(0, 1);
    if (!has_faces) add_nodes(group.nodes);
    if (set.nodes.empty()) add_elements(3, 3);
    make_rising(set.nodes);
    const auto holds = [&](int node) { return std::binary_search(set.nodes.begin(), set.nodes.end(), node); };
    if (has_faces) {
      const std::vector<int> namesakes = renumbered(group.nodes);
      if (!std::all_of(namesakes.begin(), namesakes.end(), holds) && !set.flaw) {
        set.flaw = Error(fmt::format("{} names both faces and other nodes of '{}'", shown(name), mesh_.path),
                         "give one of the two another name, or choose the nodes by their place");
      }
    } else {
      for (const int node : set.nodes) {
        for (const int facet : facets_from_[node]) {
          if (std::all_of(mesh_.boundary[facet].begin(), mesh_.boundary[facet].end(), holds))
            set.facets.push_back(facet);
        }
      }
    }
    make_rising(set.facets);
    if (set.nodes.empty() && !set.flaw) {
      set.flaw = Error(fmt::format("the set {} of '{}' has no node of the solid", shown(name), mesh_.path),
                       "name a set of its faces or nodes");
    }
    return set;
  }

  const Listing& listing_;
  const Topology topology_;
  std::vector<int> node_of_;                   ///< each of the listing's points, or -1
  std::vector<std::vector<int>> facets_from_;  ///< each node: those that start there
  Mesh mesh_;
};

}  // namespace

Mesh read_mesh(const text::DataFile& file, double scale, const text::Notify& warn, const text::Files& included) {
  const Listing listing = read_listing(file, warn, included);
  return Builder(listing).build(scale);
}

const std::string& set_named(const Mesh& mesh, const std::string& name) {
  std::vector<std::string> names, quoted, alike;
  for (const auto& [key, set] : mesh.sets) {
    if (text::folded(key) == text::folded(name)) alike.push_back(key);
    if (set.nodes.empty()) continue;
    names.push_back(key);
    quoted.push_back(shown(key));
  }
  const auto found = mesh.sets.find(alike.size() == 1 ? alike[0] : name);
  if (found != mesh.sets.end()) {
    if (found->second.flaw) throw Error(*found->second.flaw);
    return found->first;
  }
  const std::string cause = fmt::format("'{}' has no set {}", mesh.path, shown(name));
  if (names.empty()) {
    throw Error(cause + ", nor any other",
                "choose nodes by their place, as plane([0, 0, 0], [1, 0, 0]) does; or name the faces, by a "
                "Physical Surface in Gmsh, or a *SURFACE or an *NSET");
  }
  const std::string guess = text::suggestion(name, names, "");
  throw Error(cause, fmt::format("{}ts sets are {}", guess.empty() ? "i" : guess + " I", text::listed(quoted)));
}

}  // namespace appell::flexible
