// Tells a number from rounding noise: compute it again from data that are disturbed by a few rounding errors, and see
// how much it changes (Vignes 1993).
#pragma once

#include <cmath>
#include <limits>
#include <numbers>

#include "numerics/scatter.h"

namespace appell::numerics {

/// How many times its estimated error a value must be, to count as other than 0.
constexpr double rounding_margin = 16;
/// The relative change that is put into data. It is several rounding errors, so that it outweighs the true ones.
constexpr double disturbance = 4 * std::numeric_limits<double>::epsilon();
/// In any one computation, the disturbances may cancel by chance.
constexpr int disturbed_samples = 3;

/// A change of a variable that has this value and this extent. The first two seeds go to opposite sides. With neither a
/// value nor an extent, it is a change that shows a jump at 0, and nothing else in any units.
inline double disturbance_of(double value, double extent, int seed, int index) {
  constexpr double least = 1e-100;
  const double side = seed == 0 || (seed > 1 && scatter(seed + disturbed_samples, index) < 0.5) ? 1 : -1;
  // Multiples of an irrational number keep neighbours apart, so that their difference is disturbed too.
  const double spread = std::fmod((index + 1) * (std::numbers::phi + seed * std::numbers::sqrt2), 1);
  return side * (1 + spread) * (disturbance * (std::abs(value) + extent) + least);
}

/// A factor near 1. A linear map gives the same result for it, with other rounding errors.
inline double gain_of(int seed) { return 1 + scatter(seed, 0) / 2; }

}  // namespace appell::numerics
