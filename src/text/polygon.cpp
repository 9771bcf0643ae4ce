#include "text/polygon.h"

#include <algorithm>
#include <cmath>

namespace appell::text {
namespace {

/// Twice the triangle's signed area, as seen down an axis.
double area_along(int axis, const Corner& a, const Corner& b, const Corner& c) {
  const int x = (axis + 1) % 3, y = (axis + 2) % 3;
  return (b[x] - a[x]) * (c[y] - a[y]) - (b[y] - a[y]) * (c[x] - a[x]);
}

}  // namespace

void add_triangles(std::vector<Corner> polygon, std::vector<Triangle>& triangles) {
  Corner normal{};
  for (std::size_t i = 2; i < polygon.size(); ++i) {
    for (int k = 0; k < 3; ++k) normal[k] += area_along(k, polygon[0], polygon[i - 1], polygon[i]);
  }
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int k) { return std::abs(normal[k]); });
  const auto area = [&](const Corner& a, const Corner& b, const Corner& c) {
    return std::copysign(1.0, normal[axis]) * area_along(axis, a, b, c);
  };
  const auto is_ear = [&](const Triangle& t) {
    return area(t[0], t[1], t[2]) > 0 && std::ranges::none_of(polygon, [&](const Corner& p) {
             return area(t[0], t[1], p) >= 0 && area(t[1], t[2], p) >= 0 && area(t[2], t[0], p) >= 0 &&
                    std::ranges::count(t, p) == 0;
           });
  };
  bool has_ears = true;  // one that crosses itself, or has no area, may have none
  for (std::size_t tip = 1, misses = 0; polygon.size() >= 3; tip %= polygon.size()) {
    const std::size_t n = polygon.size();
    const Triangle triangle = {polygon[(tip + n - 1) % n], polygon[tip], polygon[(tip + 1) % n]};
    if (n > 3 && has_ears && !is_ear(triangle)) {
      ++tip;
      has_ears = ++misses < n;
      continue;
    }
    triangles.push_back(triangle);
    polygon.erase(polygon.begin() + static_cast<std::ptrdiff_t>(tip));
    misses = 0;
  }
}

}  // namespace appell::text
