// A solid's mesh, as read from a Gmsh or an Abaqus file.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/fields.h"
#include "text/files.h"
#include "text/source.h"

namespace appell::flexible {

using model::Cell;
using model::Point;

/// A face of a cell on the boundary. Its 3 or 4 corners run anticlockwise seen from outside; then, in a quadratic cell,
/// come the middles of the edges that start at those corners.
using Facet = std::vector<int>;

/// A named set of faces or of nodes.
struct Set {
  std::vector<int> nodes;          ///< rising
  std::vector<int> facets;         ///< of `Mesh::boundary`: those that it names, or that its nodes cover
  std::optional<Error> flaw = {};  ///< what `set_named` throws: a set that is not used may be wrong
};

struct Mesh {
  std::string path;
  std::vector<Point> nodes;  ///< in metres; each belongs to a cell
  std::vector<Cell> cells;
  std::vector<std::int64_t> cell_tags;  ///< the file's number for each cell, for messages
  std::vector<Facet> boundary;
  std::map<std::string, Set> sets;
};

/// The mesh is of one piece. Throws errors that name the file, and the line where there is one.
Mesh read_mesh(const text::DataFile& file, double scale, const text::Notify& warn,
               const text::Files& included = text::Files());

/// The key in `Mesh::sets` of the set that the user means: letter case counts only where it must. Throws, offering the
/// sets that there are.
const std::string& set_named(const Mesh& mesh, const std::string& name);

}  // namespace appell::flexible
