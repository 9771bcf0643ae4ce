// The surface in a mesh file, for a page.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace appell::report {

/// The x, y and z of the three corners of each triangle of an STL, OBJ or Collada file. `name` tells the format by its
/// ending. The axes stay as they are, whichever of them the file calls up. Opens no file, not even one that the mesh
/// names. Throws errors that have no place.
std::vector<float> read_triangles(const std::string& name, std::string_view bytes);

/// The same of a Collada file, as Assimp reads it; none, if it is faulty.
std::vector<float> collada_corners(std::string_view bytes);

}  // namespace appell::report
