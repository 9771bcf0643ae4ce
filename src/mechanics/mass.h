// Mass elements: all that the formalisms know of a body, a continuum or a written kinetic energy.
#pragma once

#include "mechanics/kinematics.h"

namespace appell::mechanics {

/// Where an element's mass lies. For linear operators D and E on position,
///   Σ m D(r)·E(r) = total(Σ_ab weights[a][b] D(points[a])·E(points[b])).
/// A rigid body's points are its centre and its three axes; a continuum has one, and `total` integrates.
struct Distribution {
  std::vector<Vec3> points;
  ExprMatrix weights;
  std::function<Expr(Expr)> total;  ///< null for a rigid body

  using Operator = std::function<Expr(Expr)>;
  [[nodiscard]] Expr sum(const Operator& D, const Operator& E) const;
};

/// An element rides on a frame, and may have velocities of its own. With w = (v, ω, own), v and ω those of the frame
/// in its own axes, the element resists with the load M w' + b, and its Gibbs function is ½ w'ᵀ M w' + w'ᵀ b.
struct MassElement {
  static constexpr int rigid = 6;  ///< how many of w are the frame's

  std::string name;
  int frame = 0;
  Exprs w;
  ExprMatrix M;
  Exprs b;

  Expr mass, T;
  Vec3 com;   ///< in the frame's axes, from its origin
  Vec3 spin;  ///< angular momentum about the centre of mass, in the frame's axes
  std::optional<Distribution> distribution;
  bool is_lagrangian = false;  ///< then T is the part of a potential or of a Lagrangian that reads rates
  /// If it has one, v is that of this link at its centre of mass. M then keeps its digits, however far off the frame's
  /// origin is.
  std::optional<int> central_link = std::nullopt;

  [[nodiscard]] int link(const Kinematics& kinematics) const {
    return central_link.value_or(kinematics.pose(frame).link);
  }

  [[nodiscard]] bool has_own_velocities() const { return isize(w) > rigid; }
  /// That of a rocket does. M and b hold its present value, and T does not tell its motion.
  [[nodiscard]] bool has_varying_mass() const {
    return mass.reads(algebra::tiers(algebra::Tier::time, algebra::Tier::position, algebra::Tier::state));
  }
  /// M w' + b.
  [[nodiscard]] Exprs resistance(const Exprs& w_rates) const;
};

/// A written kinetic energy, which has only velocities of its own.
MassElement energy_element(std::string name, Expr T, const model::Model& model, Kinematics& kinematics);
std::vector<MassElement> mass_elements(const model::Model& model, Kinematics& kinematics, Purpose purpose);

}  // namespace appell::mechanics
