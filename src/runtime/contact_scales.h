// What is small for each point of contact: a gap, a rate or a force is judged beside the point's own motion so far.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace appell::runtime {

struct ContactScales {
  double terms = 0;   ///< of its gap
  double travel = 0;  ///< its greatest gap so far
  double speed = 0;   ///< its greatest rate so far, or what its loads would soon give it
  double load = 0;    ///< the recent size of its touch
  /// These grow whenever a margin runs out and nothing changes, since rounding or the error of a step was to blame.
  double gap_widening = 1, widening = 1;

  /// A gap that counts as closed.
  [[nodiscard]] double closed_gap(double tolerance) const {
    return gap_resolution * terms + std::clamp(tolerance, lowest_hop, widest_gap) * travel;
  }
  /// A hop that is too low to tell from none.
  [[nodiscard]] double least_hop() const { return gap_resolution * terms + lowest_hop * travel; }
  /// How far a gap that lingers at 0 must fall to close again.
  [[nodiscard]] double gap_slack(double tolerance) const {
    const double size = terms + travel;
    return std::min(gap_widening * gap_rounding * size, tolerance * size) + gap_widening * tiny;
  }
  /// A rate that counts as none, if its terms are of this size.
  [[nodiscard]] double still(double rate_terms) const { return rate_rounding * rate_terms + stillness * speed; }
  /// Below this speed the direction of a slip is held. The error that this leaves is of the tolerance's order.
  [[nodiscard]] double creep(double tolerance) const {
    return std::max(std::cbrt(tolerance * tolerance), least_creep) * speed;
  }
  /// How far a force may pass its bound before the state changes.
  [[nodiscard]] double load_slack() const { return widening * (force_slack * load + tiny); }

  /// A rim lies flat below this tilt.
  static double flat_tilt(double tolerance) {
    return std::clamp(flat_tolerances * tolerance, least_flat_tilt, most_flat_tilt);
  }

  static constexpr double flat_tolerances = 100, least_flat_tilt = 1e-7, most_flat_tilt = 1e-3;
  /// Rows that depend on others may miss by so many tolerances.
  static constexpr double conflict_tolerances = 100;
  static constexpr double gap_rounding = 1e-15, gap_resolution = 1e-14, lowest_hop = 1e-12, widest_gap = 1e-9;
  static constexpr double rate_rounding = 1e-13, stillness = 1e-10, least_creep = 1e-8, force_slack = 1e-10;
  static constexpr double tiny = 1e-150;
};

}  // namespace appell::runtime
