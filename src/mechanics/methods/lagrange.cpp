// Lagrange's equations, from the energies. In speeds u = f(q, v, t), with T written in them,
//   d/dt ∂T/∂u_k − ∂T/∂π_k + Σ_i ∂T/∂u_i γ_ik + (A h)ᵀλ = Q_k
// where Hamel's γ_ik = Σ_j h_jk (d/dt ∂f_i/∂v_j − ∂f_i/∂π_j) vanishes for the rate of a plain coordinate.
#include "algebra/evaluate.h"
#include "mechanics/forces.h"
#include "mechanics/methods/method.h"

namespace appell::mechanics {

using namespace algebra;

namespace {

Exprs force_of_potential(System& system) {
  Exprs Q = system.kinematics.position_gradient(-system.potential_energy());
  if (!system.rate_potential.is_zero())
    std::ranges::transform(Q, system.kinematics.euler_operator(system.rate_potential), Q.begin(), std::plus<>());
  return Q;
}

void write_energies(System& system, Expr T, Expr V, Rewriter& in_speeds, WorkedSteps& worked) {
  if (!worked.wanted()) return;
  worked.step("The square of each body's speed, and its kinetic energy");
  for (const MassElement& element : system.elements) {
    if (element.frame == 0 && element.mass.is_zero()) continue;
    const Vec3 v = system.kinematics.rates(system.centre(element));
    if (!element.has_own_velocities())
      worked.write(Label::of("|v(@)|^2", R"(|\mathbf{v}_@|^2)", {element.name}), in_speeds(dot(v, v)));
    worked.write(Label::of("T(@)", "T_@", {element.name}), in_speeds(element.T));
  }
  worked.step("Energies");
  worked.write(Label::of("T", "T"), T);
  worked.write(Label::of("V", "V"), V);
  worked.write(Label::of("L", "L"), T - V);
  Expr rayleigh;
  for (const model::Quantity& given : system.model.dissipations) rayleigh += system.kinematics.resolve(given.values[0]);
  if (rayleigh.is_zero()) return;
  worked.step("Rayleigh's dissipation function");
  worked.write(Label::of("D", R"(\mathcal{D})"), in_speeds(rayleigh));
}

}  // namespace

Equations lagrange(System& system, const Basis& basis, WorkedSteps& worked) {
  Kinematics& kinematics = system.kinematics;
  // A speed that a constraint holds at 0 stays in T until T has been differentiated.
  Rewriter given(basis.rates), restrict = basis.restrictor();
  const auto in_speeds = [&](Expr e) { return given(restrict(e)); };
  Rewriter unrestricted(basis.free_rates);
  const Expr T = unrestricted(system.kinetic_energy() + system.rate_potential);
  const Expr V = system.potential_energy() + unrestricted(system.rate_potential);

  const Exprs momenta = each(restrict, gradient(T, basis.speeds));
  const Exprs momentum_rates = each(in_speeds, kinematics.rates(momenta));
  const Exprs slopes = each(restrict, basis.project(kinematics.position_gradient(T)));
  Exprs hamel(momenta.size());
  for (int i = 0; i < isize(momenta); ++i) {
    if (model::role_of(basis.speeds[i]) == model::Role::coordinate) continue;
    const Exprs gamma = each(in_speeds, basis.project(kinematics.euler_operator(basis.meanings[i])));
    for (int k = 0; k < isize(hamel); ++k) hamel[k] += momenta[i] * gamma[k];
  }
  const Exprs others = summed(other_forces(system), system);
  const Exprs Q = each(in_speeds, basis.project(summed({force_of_potential(system), others}, system)));
  Exprs residuals = each(basis.eliminator(), basis.project(system.constraint_terms()));
  for (int k = 0; k < isize(residuals); ++k) residuals[k] += momentum_rates[k] - slopes[k] + hamel[k] - Q[k];

  const std::vector<std::string> speeds = names_of(basis.speeds), displacements = displacement_names(basis.speeds);
  worked.write_motion(system, 0, basis);
  worked.write_motion(system, 1, basis);
  write_energies(system, T, V, unrestricted, worked);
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
  Equations result{residuals,
                   {{"T", T}, {"V", V}, {"L", T - V}, {{"Q"}, Q}, {{"Qn"}, each(in_speeds, basis.project(others))}}};
  // Beside V, the whole of Q would count each potential twice.
  for (Quantity& quantity : result.quantities) {
    const std::string& key = quantity.key[0];
    quantity.in_text =
        key == "L" || (key == "Qn" ? others != Exprs(others.size()) : key != "Q" && !has_lagrangian(system.model));
  }
  return result;
}

}  // namespace appell::mechanics
