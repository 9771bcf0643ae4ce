// Routh's reduction. The momenta p of cyclic coordinates are constants. With their rates written in those, and
// R = L − Σ p q′, the other coordinates obey
//   d/dt ∂R/∂q′ − ∂R/∂q = Q
// and each cyclic one follows from q′ = −∂R/∂p.
#include <fmt/core.h>

#include "mechanics/forces.h"
#include "mechanics/legendre.h"
#include "mechanics/transforms/transform.h"

namespace appell::mechanics {

using namespace algebra;

Transformed routh(System& system, const TransformInput& input, WorkedSteps& worked) {
  require_independent_coordinates(system, "Routh's method");
  Exprs cyclic = input.cyclic, others = system.velocities;
  for (const Expr rate : cyclic) require_conserved_momentum(system, input.states, rate);
  for (const Cyclic& found : input.cyclic.empty() ? cyclic_coordinates(system, input.states) : std::vector<Cyclic>()) {
    if (found.conserved) cyclic.push_back(prime(found.coordinate));
  }
  if (cyclic.empty())
    throw Error("no coordinate is cyclic with a conserved momentum, so Routh's method has nothing to remove",
                "choose --method lagrange");
  std::erase_if(others, [&](Expr rate) { return contains(cyclic, rate); });

  const Expr L = system.lagrangian();
  const Exprs momenta = gradient(L, cyclic), p = each([&](Expr rate) { return system.model.momenta.at(rate); }, cyclic);
  Rewriter in_momenta(rates_in_momenta(system, cyclic, input.states[0])),
      constant = zeroing(system.kinematics.rates(p));
  // L may read a cyclic coordinate in terms that cancel.
  const Expr R = in_momenta(L - dot(p, cyclic)), V_effective = -zeroing(others)(R);
  const Exprs inertia = each(constant, system.kinematics.euler_operator(R, others));
  const Exprs Q = each(in_momenta, summed(other_forces(system), system)), by_p = gradient(R, p);

  Transformed result;
  result.variables = others;
  result.quantities = {{"R", R}, {"V_effective", V_effective}};
  for (int k = 0; k < isize(others); ++k) {
    const auto j = std::ranges::find(system.velocities, others[k]) - system.velocities.begin();
    result.equations.push_back(in_momenta(inertia[k]) - Q[j]);
    result.weights.emplace_back(system.velocities.size())[j] = 1;
  }
  Rewriter in_rates = replacing(p, momenta);
  for (int k = 0; k < isize(cyclic); ++k) {
    result.momenta.emplace_back(p[k], momenta[k]);
    result.kinematics.emplace_back(cyclic[k], -by_p[k]);
    result.meanings[p[k]] = momenta[k];
    result.meanings[prime(cyclic[k])] = in_rates(constant(system.kinematics.rate(in_momenta(cyclic[k]))));
  }

  worked.write_motion(system, 1, free_basis(system));
  worked.step("The Lagrangian");
  worked.write(Label::of("L", "L"), L);
  worked.step("The momenta of the cyclic coordinates, which are constants");
  worked.write_each("@", "@", names_of(p), momenta);
  worked.step("Their rates, in those momenta");
  worked.write_each("@", "@", names_of(cyclic), each(in_momenta, cyclic));
  worked.step("Routh's function, L less the sum of p q', and the effective potential");
  worked.write(Label::of("R", "R"), R);
  worked.write(Label::of("V_effective", R"(V_{\mathrm{effective}})"), V_effective);
  worked.step("Its derivatives");
  worked.write_each("∂R/∂@", R"(\frac{\partial R}{\partial @})", names_of(others), gradient(R, others));
  const Exprs positions = each([](Expr rate) { return rate.symbol().lower; }, others);
  worked.write_each("∂R/∂@", R"(\frac{\partial R}{\partial @})", names_of(positions), gradient(R, positions));
  return result;
}

}  // namespace appell::mechanics
