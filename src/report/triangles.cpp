#include "report/triangles.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "appell/error.h"
#include "text/encoding.h"
#include "text/surface.h"

namespace appell::report {
namespace {

/// None, if the file is faulty: a page tells no more of a file than its triangles.
std::vector<float> surface_corners(const std::string& name, std::string_view bytes) {
  std::vector<float> corners;
  try {
    for (const text::Triangle& triangle : text::read_surface(name, bytes)) {
      for (const text::Corner& corner : triangle) {
        if (std::ranges::any_of(corner, [](double x) { return std::abs(x) > std::numeric_limits<float>::max(); }))
          return {};
        corners.insert(corners.end(), corner.begin(), corner.end());
      }
    }
  } catch (const Error&) {
    return {};
  }
  return corners;
}

}  // namespace

std::vector<float> read_triangles(const std::string& name, std::string_view bytes) {
  const bool is_collada = text::folded(name).ends_with(".dae");
  if (!is_collada && !text::is_surface_name(name)) throw Error("it is no STL, OBJ or Collada file", "convert it");
  std::vector<float> corners = is_collada ? collada_corners(bytes) : surface_corners(name, bytes);
  if (corners.empty() || !std::ranges::all_of(corners, [](float x) { return std::isfinite(x); }))
    throw Error("it holds no sound triangles", "export it again");
  return corners;
}

}  // namespace appell::report
