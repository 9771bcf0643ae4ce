// The triangles of an STL or an OBJ file, as programs and people save them.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace appell::text {

using Corner = std::array<double, 3>;
using Triangle = std::array<Corner, 3>;

constexpr std::size_t max_surface_bytes = 64 << 20;

/// Whether the name ends as that of an STL or an OBJ file does.
bool is_surface_name(const std::string& name);

/// At least one triangle, with finite corners in the file's order. `name` tells the format by its ending. Opens no
/// file, not even one that this one names. Its errors have no place, and call the file "it".
std::vector<Triangle> read_surface(const std::string& name, std::string_view bytes);

}  // namespace appell::text
