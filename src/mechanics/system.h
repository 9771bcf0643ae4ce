// A model with its waiting symbols resolved: what every formalism starts from.
#pragma once

#include "mechanics/constraints.h"
#include "mechanics/mass.h"

namespace appell::mechanics {

/// A servo's equation f = w⁽ᵏ⁾ − Φ = 0, where k is `order`.
struct ServoRow {
  int order = 0;
  Expr f;
  Exprs start;  ///< what must be 0 at the start: with no Erugin function, w to w⁽ᵏ⁻¹⁾
  /// How the inputs move w to w⁽ᵏ⁻¹⁾, where that is not identically 0. The order holds while all of these vanish.
  Exprs dropped;
};

class System {
 public:
  System(const model::Model& model, Resolution resolution);
  /// For another thread, which has a copy of the graph: resolving an expression may add to both.
  System(const System& other);
  System& operator=(const System&) = delete;
  ~System() = default;

  const model::Model& model;
  const Resolution resolution;

 private:
  // These come first, because the members below ask for totals while they are built.
  enum class Known { nothing, mass, everything } known_ = Known::nothing;
  std::vector<Spatial> reactions_;
  std::unique_ptr<System> symbolic_;

 public:
  Kinematics kinematics;
  const Exprs& velocities;
  const Exprs accelerations;
  std::vector<MassElement> elements;
  std::vector<Row> rows;
  Vec3 gravity;
  Expr potential;       ///< of springs and `potential` statements, without that of gravity
  Expr rate_potential;  ///< the terms of those that read rates; its negative is among the elements' T
  /// Forces, torques and dissipation. In formulas and in reactions, the contacts' forces are among them.
  std::vector<model::Load> loads;
  Exprs speeds;                  ///< what each declared speed means
  std::vector<ServoRow> servos;  ///< finding them takes sample states: none until `runtime::settle_servos`

  /// The highest order of a constraint.
  [[nodiscard]] int order() const;
  /// An element's centre of mass in the world.
  [[nodiscard]] Vec3 centre(const MassElement& element) const;
  [[nodiscard]] Vec3 first_moment() const;
  Vec3 momentum();
  /// About the world's origin.
  Vec3 angular_momentum();
  /// Of all elements, so that the Lagrangian is this less the potential energy.
  [[nodiscard]] Expr kinetic_energy() const;
  [[nodiscard]] Expr potential_energy() const { return potential - dot(gravity, first_moment()); }

  [[nodiscard]] Expr lagrangian() const { return kinetic_energy() - potential_energy(); }
  /// T + V. What a potential or a Lagrangian has in rates counts as Σ v ∂L/∂v − L.
  [[nodiscard]] Expr energy() const;
  /// Every applied load as efforts on velocities: forces, torques, dissipation, potentials and, if asked, weight.
  model::Load applied(bool with_weight = true);
  /// Aᵀλ.
  [[nodiscard]] Exprs constraint_terms() const;

 private:
  void resolve_potential(const model::Quantity& given);
  void resolve_loads();
  void resolve_contacts();
  Expr operation(Expr symbol);
  /// With the parameters as symbols.
  Expr by_symbolic_system(Expr symbol);
  void resolve_speeds();
  Expr total(Expr symbol);
};

/// The generalized forces of a load: Σ effort ∂flow/∂v.
Exprs generalized(const model::Load& load, const Exprs& velocities);

}  // namespace appell::mechanics
