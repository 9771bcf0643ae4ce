// Sets that are chosen by their place, for a mesh that names none. A node counts if it misses the place by less than a
// hundredth of its distance from the nearest other node of its cells.
#pragma once

#include "flexible/mesh.h"

namespace appell::flexible {

// These return the key in `Mesh::sets` of the set, which they add unless the mesh has the same one. They throw errors
// that have no place yet.

/// The nodes on a plane, which may not cut through a cell.
std::string set_on_plane(Mesh& mesh, const Point& point, const Point& normal);
/// The nodes in a box along the axes, between two opposite corners.
std::string set_in_box(Mesh& mesh, const Point& corner, const Point& opposite);

/// The least and the greatest of each coordinate.
std::pair<Point, Point> bounds(const Mesh& mesh);

}  // namespace appell::flexible
