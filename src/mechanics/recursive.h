// The fast path: Newton–Euler, composite-body and articulated-body recursions over the links (Featherstone, Rigid Body
// Dynamics Algorithms, 2008). They run on symbolic scalars in each link's own axes, where zeros and ones fold away.
#pragma once

#include "mechanics/system.h"

namespace appell::mechanics {

/// The accelerations of a model with no constraint, written out.
struct ExplicitDynamics {
  Exprs accelerations;
  /// They hold while each pivot is well above rounding, measured against that diagonal entry of the mass matrix.
  Exprs pivots, diagonal;
};

class Recursion {
 public:
  explicit Recursion(System& system);

  /// Inertia less applied force, for each velocity.
  [[nodiscard]] Exprs balance() const;
  [[nodiscard]] ExprMatrix mass_matrix() const;
  /// By the articulated-body recursion or an unrolled LDLᵀ, whichever is quicker; nothing if the model suits neither.
  [[nodiscard]] std::optional<ExplicitDynamics> solve() const;

 private:
  /// The blocks of a 6×6 inertia: linear with linear, linear with angular, angular with angular.
  struct Inertia {
    Mat3 mass, coupling, rotational;
    Spatial operator*(const Spatial& motion) const;
    void add_child(const Inertia& child, const Link& link);
  };
  /// How one velocity moves a link. Several links may share a velocity: gears, or absolute angles.
  struct Column {
    int velocity;
    Spatial S;
  };

  [[nodiscard]] Spatial bias(int link) const;
  [[nodiscard]] std::vector<Inertia> composite_inertias() const;
  [[nodiscard]] ExplicitDynamics articulated() const;
  [[nodiscard]] ExplicitDynamics factored() const;

  System& system_;
  const std::vector<Link>& links_;
  std::map<Expr, int> index_;
  std::vector<std::vector<Column>> columns_;
  std::vector<Inertia> inertias_;  // of the elements on each link that have no velocities of their own
  std::vector<Spatial> resistances_;
  Exprs applied_;
};

}  // namespace appell::mechanics
