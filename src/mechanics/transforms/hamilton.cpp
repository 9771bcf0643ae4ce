// Hamilton's canonical equations. With the momenta p = ∂L/∂q′, and H = Σ p q′ − L written in q, p and t,
//   q′ = ∂H/∂p        p′ = −∂H/∂q + Q
// where Q is the force that has no potential.
#include "mechanics/forces.h"
#include "mechanics/legendre.h"
#include "mechanics/transforms/transform.h"

namespace appell::mechanics {

using namespace algebra;

Transformed hamilton(System& system, const TransformInput& input, WorkedSteps& worked) {
  require_independent_coordinates(system, "Hamilton's method");
  const Exprs &q = system.model.positions, &v = system.velocities;
  const int n = isize(v);
  const Expr L = system.lagrangian();
  const Exprs momenta = gradient(L, v), p = each([&](Expr rate) { return system.model.momenta.at(rate); }, v);
  Rewriter in_momenta(rates_in_momenta(system, v, input.states[0])), resting = zeroing(v);

  // L is quadratic in the rates, L₂ + L₁ + L₀, so that H = L₂ − L₀ and 2 L₂ = Σ (p − ∂L₁/∂q′) q′.
  Expr H = -resting(L);
  for (int j = 0; j < n; ++j) H += (p[j] - resting(momenta[j])) * in_momenta(v[j]) / 2;
  const Exprs by_p = gradient(H, p), by_q = gradient(H, q), Q = each(in_momenta, summed(other_forces(system), system));

  Transformed result;
  result.quantities = {{"H", H}};
  for (int j = 0; j < n; ++j) result.canonical.emplace_back(v[j], by_p[j]);
  for (int j = 0; j < n; ++j) {
    result.canonical.emplace_back(prime(p[j]), Q[j] - by_q[j]);
    result.momenta.emplace_back(p[j], momenta[j]);
    result.meanings[p[j]] = momenta[j];
    result.meanings[prime(p[j])] = system.kinematics.rate(momenta[j]);
  }
  for (const auto& [rate, value] : result.canonical) {
    result.variables.push_back(rate.symbol().lower);
    result.equations.push_back(rate - value);
    Exprs& weights = result.weights.emplace_back(n);
    if (isize(result.weights) > n) weights[result.weights.size() - 1 - n] = 1;
  }

  worked.write_motion(system, 1, free_basis(system));
  worked.step("The Lagrangian");
  worked.write(Label::of("L", "L"), L);
  worked.step("The momenta, which are the derivatives of L by the rates");
  worked.write_each("@", "@", names_of(p), momenta);
  worked.step("The rates, in the momenta");
  worked.write_each("@", "@", names_of(v), each(in_momenta, v));
  worked.step("The Hamiltonian, the sum of p q' less L");
  worked.write(Label::of("H", "H"), H);
  worked.step("Its derivatives");
  worked.write_each("∂H/∂@", R"(\frac{\partial H}{\partial @})", names_of(p), by_p);
  worked.write_each("∂H/∂@", R"(\frac{\partial H}{\partial @})", names_of(q), by_q);
  worked.step("The generalized forces that have no potential");
  if (Q != Exprs(n)) worked.write_each("Qn(@)", "Q^n_@", names_of(q), Q);
  return result;
}

}  // namespace appell::mechanics
