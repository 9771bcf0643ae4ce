// Maggi's equations in the derivative space of the constraints' order m (Zhang and Liang 1996):
//   Σ_j h_jk (E_j − Q_j) = 0,        h_jk = ∂q_j⁽ᵐ⁾/∂q_k⁽ᵐ⁾
// The inertia term comes from the equivalent kinetic energy T* = Σ m r'·r⁽ᵏ⁺¹⁾, at order k = max(m, 2):
//   E_j = d/dt ∂T*/∂q_j⁽ᵏ⁺¹⁾ − (∂T*/∂q_j⁽ᵏ⁾)/(k + 1)
// The paper lacks the divisor, and takes k = m; but ∂r⁽ᵏ⁺¹⁾/∂q⁽ᵏ⁾ = (k + 1) d/dt ∂r/∂q, and below order 2 the factor r'
// depends on q⁽ᵏ⁾ too. For an attitude, or an element with no positions, E_j is Lagrange's expression in T.
#include "mechanics/forces.h"
#include "mechanics/methods/method.h"

namespace appell::mechanics {

using namespace algebra;

namespace {

Expr equivalent_energy(const Distribution& mass, int order, Kinematics& kinematics) {
  const auto derivative = [&kinematics](int count) {
    return [&kinematics, count](Expr r) {
      for (int i = 0; i < count; ++i) r = kinematics.rate(r);
      return r;
    };
  };
  return mass.sum(derivative(1), derivative(order + 1));
}

/// Lagrange's expression, with no mass differentiated by a position.
Exprs by_energy(System& system, Expr T) {
  Exprs E = system.kinematics.euler_operator(T);
  for (const MassElement& element : system.elements) {
    if (!element.has_varying_mass()) continue;
    const Exprs slopes = system.kinematics.position_gradient(element.mass);
    for (int j = 0; j < isize(E); ++j) E[j] += slopes[j] * element.T / element.mass;
  }
  return E;
}

}  // namespace

Equations maggi(System& system, const Basis& basis, WorkedSteps& worked) {
  Kinematics& kinematics = system.kinematics;
  const int m = system.order(), k = std::max(m, 2), n = isize(system.velocities);
  Expr printed, T_star, T_placed, T_other;
  for (const MassElement& element : system.elements) {
    (element.distribution ? T_placed : T_other) += element.T;
    if (!element.distribution) continue;
    printed += equivalent_energy(*element.distribution, m, kinematics);
    T_star += equivalent_energy(*element.distribution, k, kinematics);
  }
  // With no positions, T* is known at order 0 as 2T and at order 1 as dT/dt. Past that it is of the other mass alone.
  if (m < 2) printed += m == 0 ? 2 * T_other : kinematics.rate(T_other);

  const Exprs top = derivatives_at(system.model, k + 1), next = derivatives_at(system.model, k);
  const Exprs momenta = gradient(T_star, top), slopes = gradient(T_star, next);
  const Exprs of_attitudes = system.model.attitudes.empty() ? Exprs(n) : by_energy(system, T_placed);
  // A mass that varies is not to be differentiated, so what that adds is taken out again.
  const Exprs flux = momentum_flux(system);
  Exprs E = kinematics.euler_operator(T_other);
  for (int j = 0; j < n; ++j) {
    const bool plain = model::role_of(system.velocities[j]) == model::Role::coordinate;
    E[j] += (plain ? kinematics.rate(momenta[j]) - slopes[j] / (k + 1) : of_attitudes[j]) - flux[j];
  }
  const Exprs Q = generalized(system.applied(), system.velocities);
  Exprs unbalanced(n);
  ExprMatrix h(n);
  for (int j = 0; j < n; ++j) {
    unbalanced[j] = E[j] - Q[j];
    for (const Exprs& direction : basis.directions) h[j].push_back(direction[j]);
  }

  const std::vector<std::string> names = displacement_names(system.velocities);
  worked.write_motion(system, 1, free_basis(system));
  worked.write_directions(system, basis);
  worked.step("The equivalent kinetic energy at order " + std::to_string(k));
  worked.write(Label::of("T*", "T^*"), T_star);
  worked.step("Its derivatives");
  worked.write_each("∂T*/∂@", R"(\frac{\partial T^*}{\partial @})", names_of(top), momenta);
  worked.write_each("∂T*/∂@", R"(\frac{\partial T^*}{\partial @})", names_of(next), slopes);
  worked.step("The inertia terms");
  worked.write_each("E(@)", "E_@", names, E);
  worked.step("Generalized forces");
  worked.write_each("Q(@)", "Q_@", names, Q);
  return {basis.project(unbalanced), {{"h", h}, {"T_star", printed}}};
}

}  // namespace appell::mechanics
