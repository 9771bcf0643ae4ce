// The shapes in which one strain of a rod is expanded. The rod has unit length, stiffness and density.
//
// Legendre's polynomials serve whatever holds the rod's ends: two make tip loads exact, three its weight, and
// frequencies converge exponentially. A load within the rod puts a kink or a jump into the strain, so each loaded
// section adds its static shapes. A rod that is only a cantilever takes the cantilever's own vibrations.
#pragma once

#include "flexible/stations.h"

namespace appell::flexible {

constexpr int max_rod_polynomials = 40;  // past it, the highest modes lose their digits

/// What a model does with a rod.
struct RodUse {
  int modes = 1;
  int sections = 0;            ///< how many are loaded, apart from the ends
  std::vector<double> places;  ///< of those among them that stay in one place
  bool cantilever = false;     ///< its root stands still, and no section is loaded, not even the tip
  bool has_weight = false;

  /// 0, the places at which the strain may have a kink or a jump, and 1.
  [[nodiscard]] std::vector<double> breaks() const;
};

class RodBasis {
 public:
  /// The displacement is the strain's `order`-th integral: 2 for bending, and 1 for stretch and twist.
  RodBasis(const RodUse& use, int order);

  /// In columns, the strain of each vibration mode at these nodes: the slowest first, each with a peak displacement
  /// of 1.
  [[nodiscard]] Matrix strains(const Stations& nodes) const;

  int terms = 0;  ///< of the strains' polynomials on each piece
  /// For the inertia of the rod's shift, in bending of its turn about the root, and of each mode. In bending there
  /// follow the loads that tensions of 1, 1 − x and (1 − x²)/2 put on each mode.
  Truncation truncation;

 private:
  Matrix modes_;  // in `Stations::polynomials(terms)`
};

}  // namespace appell::flexible
