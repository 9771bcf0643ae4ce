// A Kirchhoff rod of unit length along x, clamped at 0, in its own vibration modes.
//
// With the stretch e, the twist and curvatures κ, and ′ along the rod, to second order
//   θ′ = κ + ½ θ × κ,    r′ = (1 + e)(x + θ × x) + ½ θ × (θ × x).
#pragma once

#include <map>

#include "flexible/rod_basis.h"

namespace appell::flexible {

enum class Strain { twist, about_y, about_z, stretch };

constexpr bool is_bending(Strain strain) { return strain == Strain::about_y || strain == Strain::about_z; }

class Rod {
 public:
  /// Its coordinates are the first `use.modes` modes of each strain, in that order; and then likewise any others.
  Rod(const std::vector<Strain>& strains, const RodUse& use);

  /// The displacement or θ at x, from the coefficients of its slope.
  [[nodiscard]] Quadratic3 value_at(const Field& slope, double x) const;

  std::map<Strain, RodBasis> bases;
  Stations nodes;
  std::vector<Strain> kinds;        ///< of each coordinate
  std::vector<double> stiffnesses;  ///< ∫ strain² of each
  Field displacement, turn;         ///< the coefficients of their slopes
  Quadratic3 com, moment;           ///< ∫ r and ∫ x r
  Inertia line, polar;  ///< for a unit of mass per length, and for a unit of inertia per length about the axis

 private:
  /// The integral from 0 to each node.
  [[nodiscard]] Field integral(const Field& coefficients) const;
  void integrate(const Field& curvature, const std::vector<Quadratic>& stretch);
};

}  // namespace appell::flexible
