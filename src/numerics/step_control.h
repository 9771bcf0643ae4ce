// The length of the next step (Hairer, Nørsett and Wanner 1993, II.4), for one run and for lanes alike.
#pragma once

#include <algorithm>

namespace appell::numerics {

constexpr double step_safety = 0.9;  ///< of the step at which the error is expected to meet the tolerance
constexpr double most_growth = 6, most_shrinkage = 0.25;
/// Shares of the whole run.
constexpr double first_step_share = 1e-4, longest_step_share = 0.05;
/// A step is stretched by up to this, rather than leave a sliver before its stop.
constexpr double landing_stretch = 1.01;

struct StepControl {
  double wanted = 0;   ///< the next step, unless a stop is nearer
  int rejections = 0;  ///< in a row
};

/// After a step h. `ideal` is the factor that would have met the tolerance exactly, or NaN if there is none.
constexpr StepControl next_step(StepControl before, double h, double ideal, bool accepted, double longest) {
  const double factor = step_safety * ideal;
  if (!accepted) return {h * (factor > most_shrinkage && factor < 1 ? factor : most_shrinkage), before.rejections + 1};
  const double next = h * std::min(factor, before.rejections > 0 ? 1 : most_growth);
  // A step that a stop cut short says nothing against a longer one.
  return {std::min(longest, h < before.wanted && factor > 1 ? std::max(before.wanted, next) : next), 0};
}

}  // namespace appell::numerics
