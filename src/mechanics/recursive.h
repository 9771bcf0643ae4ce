// Newton–Euler and composite-body recursions over the links (Featherstone, Rigid Body Dynamics Algorithms, 2008).
// They run on symbolic scalars in each link's own axes, where zeros and ones fold away.
#pragma once

#include "mechanics/spatial.h"
#include "mechanics/system.h"

namespace appell::mechanics {

class Recursion {
 public:
  explicit Recursion(System& system);

  /// Inertia less applied force, for each velocity.
  [[nodiscard]] Exprs balance() const;
  /// The generalized forces that the mass resists with, its weight in this gravity included.
  [[nodiscard]] Exprs inertia_forces(const Vec3& gravity) const { return inward(gravity, Exprs(applied_.size())); }
  /// What each element resists with, its weight included: on its frame, in that frame's axes, and then on each
  /// velocity of its own.
  [[nodiscard]] ExprMatrix resistances(const Vec3& gravity) const;
  [[nodiscard]] SparseRows mass_rows() const;
  [[nodiscard]] ExprMatrix mass_matrix() const { return dense(mass_rows()); }
  /// About how many entries of the mass matrix are not 0. It forms none.
  [[nodiscard]] double mass_entries() const;

 private:
  [[nodiscard]] Spatial bias(int link) const;
  [[nodiscard]] std::vector<Spatial> outward(const Vec3& gravity) const;
  [[nodiscard]] Exprs resistance(const MassElement& element, const std::vector<Spatial>& a) const;
  [[nodiscard]] Exprs inward(const Vec3& gravity, Exprs sums) const;
  [[nodiscard]] std::vector<Inertia> composite_inertias() const;

  System& system_;
  const std::vector<Link>& links_;
  std::map<Expr, int> index_;
  std::vector<std::vector<Column>> columns_;
  std::vector<Inertia> inertias_;  // of the elements on each link that have no velocities of their own
  std::vector<Spatial> resistances_;
  Exprs applied_;
};

}  // namespace appell::mechanics
