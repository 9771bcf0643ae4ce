// A face of many corners, cut into triangles.
#pragma once

#include "text/surface.h"

namespace appell::text {

/// Cuts off one ear after another (Meisters 1975), so the polygon need not be convex. Whatever its form, the triangles
/// have its edges as their boundary, in the same sense.
void add_triangles(std::vector<Corner> polygon, std::vector<Triangle>& triangles);

}  // namespace appell::text
