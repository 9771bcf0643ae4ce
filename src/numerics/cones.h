// The sets that contact forces lie in, and the forces of least norm within them.
#pragma once

#include "numerics/linear.h"

namespace appell::numerics {

/// Some entries of a vector of forces: a normal one, which never pulls, and friction, whose size is at most the
/// coefficient times that. With no normal force, the coefficient is the limit itself.
struct Cone {
  int normal = -1;
  int first = 0, count = 0;  ///< of the friction
  double coefficient = 0;
  bool is_one_sided = true;  ///< if not, the normal force is free

  [[nodiscard]] double friction(const double* x) const;
  [[nodiscard]] double limit(const double* x) const { return coefficient * (normal < 0 ? 1 : x[normal]); }
  [[nodiscard]] bool contains(const double* x) const {
    return (normal < 0 || !is_one_sided || x[normal] >= 0) && (count == 0 || friction(x) <= limit(x));
  }
  bool operator==(const Cone&) const = default;
};

using Cones = std::vector<Cone>;

/// x is the solution of least norm of some equations, whose rows span the orthonormal ones of `basis`. Replaces it by
/// their solution of least norm within the cones; or if there is none, by that nearest to them. Returns how far off
/// that is.
double keep_within(const Cones& cones, const Matrix& basis, Vector& x);

}  // namespace appell::numerics
