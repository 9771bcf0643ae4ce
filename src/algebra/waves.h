// Finds a short way to write a polynomial in sines and cosines.
#pragma once

#include <functional>

#include "algebra/angles.h"

namespace appell::algebra {

/// The sine or cosine of a sum of angles. The first nonzero multiple is positive.
struct Wave {
  Frequency frequency;
  bool sine = false;

  friend auto operator<=>(const Wave&, const Wave&) = default;  // NOLINT(modernize-use-nullptr): no pointer
};

using WaveProduct = std::map<Wave, int>;
using WaveSum = std::map<WaveProduct, Rational>;

/// The shortest of: the sum as given, with sines and cosines exchanged for their complements, with pairs merged by the
/// addition formulas, and its Fourier form. `size` counts what there is to read in one wave.
WaveSum shorten(const WaveSum& sum, const std::function<int(const Wave&)>& size);

}  // namespace appell::algebra
