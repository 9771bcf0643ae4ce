// The formalisms. Each is its own derivation, in its own file, from the same system.
#pragma once

#include <span>

#include "mechanics/worked_steps.h"

namespace appell::mechanics {

/// One of a method's own quantities, under its key in the JSON.
struct Quantity {
  enum class Shape { scalar, vector, matrix };

  std::vector<std::string> key;
  Shape shape = Shape::scalar;
  ExprMatrix rows;
  bool in_text = true;  ///< else it is only in the JSON

  Quantity(const std::string& name, Expr value) : key{name}, rows{{value}} {}
  Quantity(std::vector<std::string> path, Exprs values)
      : key(std::move(path)), shape(Shape::vector), rows{std::move(values)} {}
  Quantity(const std::string& name, ExprMatrix values) : key{name}, shape(Shape::matrix), rows(std::move(values)) {}
};

struct Equations {
  /// Inertia less applied force, for each speed of the basis.
  Exprs residuals;
  std::vector<Quantity> quantities;
};

struct Method {
  /// Which basis the method is printed in.
  enum class Variables {
    velocities,   ///< all of them, with multipliers
    speeds,       ///< as many, declared speeds among them, with multipliers
    independent,  ///< those that the constraints leave, and no multipliers
  };

  std::string_view name, title;
  Variables variables;
  Equations (*derive)(System&, const Basis&, WorkedSteps&);

  [[nodiscard]] bool has_multipliers() const { return variables != Variables::independent; }
};

std::span<const Method> all_methods();
/// Throws, with a suggestion, if there is none.
const Method& method_named(const std::string& name);
/// The method whose equations read best for this system.
const Method& most_readable(const System& system);

/// M q'' + Qv q' + Qt = Qf, from positions and forces alone (Wang and Su).
Equations pseudo_linear(System& system, const Basis& basis, WorkedSteps& worked);
/// d/dt ∂T/∂q' − ∂T/∂q = Q; in quasi-velocities, with the terms of Boltzmann and Hamel.
Equations lagrange(System& system, const Basis& basis, WorkedSteps& worked);
/// Lagrange's first kind: M q'' + Aᵀλ = F, A q'' = γ.
Equations multipliers(System& system, const Basis& basis, WorkedSteps& worked);
/// The general equation of dynamics: Σ (F − m a)·δr = 0.
Equations dalembert(System& system, const Basis& basis, WorkedSteps& worked);
/// Fr + Fr* = 0, by partial velocities.
Equations kane(System& system, const Basis& basis, WorkedSteps& worked);
/// Maggi's equations in derivative space (Zhang and Liang).
Equations maggi(System& system, const Basis& basis, WorkedSteps& worked);
/// ∂S/∂u' = Q, with the Gibbs function S.
Equations gibbs_appell(System& system, const Basis& basis, WorkedSteps& worked);

}  // namespace appell::mechanics
