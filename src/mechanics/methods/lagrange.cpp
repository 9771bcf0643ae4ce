// Lagrange's equations, from the energies. In speeds u = f(q, v, t), with T written in them,
//   d/dt ∂T/∂u_k − ∂T/∂π_k + Σ_i ∂T/∂u_i γ_ik + (A h)ᵀλ = Q_k
// where Hamel's γ_ik = Σ_j h_jk (d/dt ∂f_i/∂v_j − ∂f_i/∂π_j) vanishes for the rate of a plain coordinate.
#include "mechanics/methods/method.h"

namespace appell::mechanics {

using namespace algebra;

namespace {

/// All applied force. Where gravity is the same everywhere, weight comes from the potential too.
Exprs applied_force(System& system) {
  const Vec3& g = system.gravity;
  if (!symbols_of(g, tiers(Tier::position)).empty()) return generalized(system.applied(), system.velocities);
  Exprs Q = system.kinematics.position_gradient(-system.potential_energy());
  for (const model::Load& load : system.loads) {
    const Exprs share = generalized(load, system.velocities);
    for (int j = 0; j < isize(Q); ++j) Q[j] += share[j];
  }
  return Q;
}

}  // namespace

Equations lagrange(System& system, const Basis& basis, WorkedSteps& worked) {
  Kinematics& kinematics = system.kinematics;
  // A speed that a constraint holds at 0 stays in T until T has been differentiated.
  Rewriter given(basis.rates), restrict = basis.restrictor();
  const auto in_speeds = [&](Expr e) { return given(restrict(e)); };
  const Expr T = Rewriter(basis.free_rates)(system.kinetic_energy()), V = system.potential_energy();

  const Exprs momenta = each(restrict, gradient(T, basis.speeds));
  const Exprs momentum_rates = each(in_speeds, kinematics.rates(momenta));
  const Exprs slopes = each(restrict, basis.project(kinematics.position_gradient(T)));
  Exprs hamel(momenta.size());
  for (int i = 0; i < isize(momenta); ++i) {
    if (model::role_of(basis.speeds[i]) == model::Role::coordinate) continue;
    const Exprs gamma = each(in_speeds, basis.project(kinematics.euler_operator(basis.meanings[i])));
    for (int k = 0; k < isize(hamel); ++k) hamel[k] += momenta[i] * gamma[k];
  }
  const Exprs Q = each(in_speeds, basis.project(applied_force(system)));
  Exprs residuals = each(basis.eliminator(), basis.project(system.constraint_terms()));
  for (int k = 0; k < isize(residuals); ++k) residuals[k] += momentum_rates[k] - slopes[k] + hamel[k] - Q[k];

  const std::vector<std::string> speeds = names_of(basis.speeds), displacements = displacement_names(basis.speeds);
  worked.write_motion(system, 0, basis);
  worked.write_motion(system, 1, basis);
  worked.step("Energies");
  worked.write(Label::of("T", "T"), T);
  worked.write(Label::of("V", "V"), V);
  worked.step("Generalized momenta");
  worked.write_each("∂T/∂@", R"(\frac{\partial T}{\partial @})", speeds, momenta);
  worked.step("Their time derivatives");
  worked.write_each("d/dt ∂T/∂@", R"(\frac{\mathrm{d}}{\mathrm{d}t}\frac{\partial T}{\partial @})", speeds,
                    momentum_rates);
  worked.step("The change of kinetic energy with position");
  worked.write_each("∂T/∂@", R"(\frac{\partial T}{\partial @})", displacements, slopes);
  if (hamel != Exprs(hamel.size())) {
    worked.step("Hamel's terms, which the quasi-velocities add");
    worked.write_each("Σ ∂T/∂u γ(u, @)", R"(\sum_i \frac{\partial T}{\partial u_i}\gamma_{i,@})", speeds, hamel);
  }
  worked.step("Generalized forces, those of V included");
  worked.write_each("Q(@)", "Q_@", displacements, Q);
  return {residuals, {{"T", T}, {"V", V}, {"L", T - V}, {{"Q"}, Q}}};
}

}  // namespace appell::mechanics
