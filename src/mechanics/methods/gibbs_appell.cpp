// The Gibbs–Appell equations ∂S/∂u' = Q, with S = ½ Σ m r''·r'' less the terms free of accelerations.
// An element gives ½ w'ᵀ M_w w' + w'ᵀ b. An attitude enters by its angular velocity, as in Hong (1986), so its Euler
// parameters need no multiplier. Where a constraint cannot be solved for the dependent accelerations, they stay in S,
// and ∂/∂u' is taken by the chain rule, through h.
#include "mechanics/methods/method.h"

namespace appell::mechanics {

using namespace algebra;

Equations gibbs_appell(System& system, const Basis& basis, WorkedSteps& worked) {
  Expr S;
  for (const MassElement& element : system.elements) {
    const Exprs a = system.kinematics.rates(element.w);
    for (int i = 0; i < isize(a); ++i) S += a[i] * (dot(element.M[i], a) / 2 + element.b[i]);
  }
  Rewriter eliminate = basis.eliminator();
  S = eliminate(S);
  const Exprs speed_rates = each([](Expr u) { return prime(u); }, basis.speeds);
  const Exprs& variables = basis.gives_accelerations ? speed_rates : system.accelerations;
  Exprs slopes = gradient(S, variables);
  if (!basis.gives_accelerations) slopes = basis.project(slopes);
  S -= zeroing(variables)(S);

  const Exprs Q = each(eliminate, basis.project(generalized(system.applied(), system.velocities)));
  Exprs residuals;
  for (int r = 0; r < isize(Q); ++r) residuals.push_back(slopes[r] - Q[r]);

  worked.write_directions(system, basis);
  worked.write_motion(system, 1, basis);
  worked.write_motion(system, 2, basis);
  worked.step("The Gibbs function, less the terms free of accelerations");
  worked.write(Label::of("S", "S"), S);
  worked.step("Its derivatives");
  worked.write_each("∂S/∂@", R"(\frac{\partial S}{\partial @})", names_of(speed_rates), slopes);
  worked.step("Generalized forces");
  worked.write_each("Q(@)", "Q_@", displacement_names(basis.speeds), Q);
  return {residuals, {{"S", S}, {{"Q"}, Q}}};
}

}  // namespace appell::mechanics
