// VTK's XML formats, with the arrays appended as raw bytes.
#include <fmt/format.h>

#include <bit>
#include <cstdint>
#include <pugixml.hpp>
#include <sstream>

#include "appell/scene.h"

namespace appell {
namespace {

using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

pugi::xml_node element(pugi::xml_node parent, const char* name, Attributes attributes = {}) {
  pugi::xml_node child = parent.append_child(name);
  for (const auto& [key, value] : attributes) child.append_attribute(key) = value.c_str();
  return child;
}

std::string printed(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, "");
  return text.str();
}

template <class Number, class Values>
void append(std::vector<Number>& list, const Values& values) {
  for (const auto value : values) list.push_back(static_cast<Number>(value));
}

/// Positions keep all their digits, since a small deformation may ride on a long way.
struct Grid {
  std::vector<double> points;
  std::vector<float> displacements, stresses, mises;
  std::vector<std::int32_t> connectivity, offsets;
  std::vector<std::uint8_t> types;

  void add_cell(const std::vector<int>& nodes) {
    append(connectivity, nodes);
    offsets.push_back(static_cast<std::int32_t>(connectivity.size()));
    // VTK's line, tetrahedron, hexahedron, and the quadratic tetrahedron and hexahedron.
    const std::size_t count = nodes.size();
    types.push_back(count == 2 ? 3 : count == 4 ? 10 : count == 8 ? 12 : count == 10 ? 24 : 25);
  }

  [[nodiscard]] std::string text(double t) const {
    pugi::xml_document document;
    document.append_child(pugi::node_comment).set_value(" A part of a model, written by Appell. ");
    const pugi::xml_node file =
        element(document, "VTKFile",
                {{"type", "UnstructuredGrid"},
                 {"version", "1.0"},
                 {"byte_order", std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian"},
                 {"header_type", "UInt64"}});
    const pugi::xml_node grid = element(file, "UnstructuredGrid");
    element(element(grid, "FieldData"), "DataArray",
            {{"Name", "TimeValue"}, {"type", "Float64"}, {"NumberOfTuples", "1"}, {"format", "ascii"}})
        .text() = fmt::to_string(t).c_str();
    const pugi::xml_node piece = element(
        grid, "Piece",
        {{"NumberOfPoints", fmt::to_string(points.size() / 3)}, {"NumberOfCells", fmt::to_string(types.size())}});

    std::string data;
    const auto array = [&](pugi::xml_node parent, const char* name, const char* type, int components,
                           const auto& values) {
      element(parent, "DataArray",
              {{"Name", name},
               {"type", type},
               {"NumberOfComponents", fmt::to_string(components)},
               {"format", "appended"},
               {"offset", fmt::to_string(data.size())}});
      const std::uint64_t size = values.size() * sizeof(values[0]);
      data.append(reinterpret_cast<const char*>(&size), sizeof size);
      data.append(reinterpret_cast<const char*>(values.data()), size);
    };
    pugi::xml_node at_points = element(piece, "PointData", {{"Vectors", "displacement"}});
    array(at_points, "displacement", "Float32", 3, displacements);
    if (!mises.empty()) {
      at_points.append_attribute("Scalars") = "von_mises";
      at_points.append_attribute("Tensors") = "stress";
      array(at_points, "stress", "Float32", 6, stresses);
      array(at_points, "von_mises", "Float32", 1, mises);
    }
    array(element(piece, "Points"), "points", "Float64", 3, points);
    const pugi::xml_node cells = element(piece, "Cells");
    array(cells, "connectivity", "Int32", 1, connectivity);
    array(cells, "offsets", "Int32", 1, offsets);
    array(cells, "types", "UInt8", 1, types);

    // The raw bytes are no XML. They follow the underscore, which is the document's last.
    element(file, "AppendedData", {{"encoding", "raw"}}).text() = "\n_\n";
    std::string xml = printed(document);
    return xml.insert(xml.rfind('_') + 1, data);
  }
};

}  // namespace

std::string solid_to_vtu(const Scene& scene, const Snapshot& snapshot, std::size_t solid) {
  const Scene::Solid& body = scene.solids.at(solid);
  const Scene::Pose& pose = snapshot.poses.at(body.frame);
  const std::vector<double>& amplitudes = snapshot.amplitudes.at(solid);
  Grid grid;
  for (std::size_t node = 0; node < body.nodes.size(); ++node) {
    const Scene::Point X = body.nodes[node], u = body.displacement(node, amplitudes);
    const Scene::Tensor stress = body.stress(node, amplitudes);
    append(grid.points, pose.point({X[0] + u[0], X[1] + u[1], X[2] + u[2]}));
    append(grid.displacements, pose.vector(u));
    append(grid.stresses, pose.tensor(stress));
    grid.mises.push_back(static_cast<float>(von_mises(stress)));
  }
  for (const std::vector<int>& cell : body.cells) grid.add_cell(cell);
  return grid.text(snapshot.t);
}

std::string curve_to_vtu(const Scene& scene, const Snapshot& snapshot, std::size_t curve) {
  const Scene::Curve& line = scene.curves.at(curve);
  const Scene::Pose& pose = snapshot.poses.at(line.frame);
  Grid grid;
  for (int i = 0; i < std::ssize(line.rest); ++i) {
    const Scene::Point X = line.rest[i], x = snapshot.curves.at(curve).at(i);
    append(grid.points, pose.point(x));
    append(grid.displacements, pose.vector({x[0] - X[0], x[1] - X[1], x[2] - X[2]}));
    if (i > 0) grid.add_cell({i - 1, i});
  }
  return grid.text(snapshot.t);
}

std::string to_pvd(const std::vector<VtuEntry>& entries) {
  pugi::xml_document document;
  const pugi::xml_node collection =
      element(element(document, "VTKFile", {{"type", "Collection"}, {"version", "0.1"}}), "Collection");
  for (const VtuEntry& entry : entries) {
    element(collection, "DataSet",
            {{"timestep", fmt::to_string(entry.t)},
             {"part", fmt::to_string(entry.part)},
             {"name", entry.name},
             {"file", entry.file}});
  }
  return printed(document);
}

}  // namespace appell
