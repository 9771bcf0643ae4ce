// Birkhoff's equations (Santilli 1983). For L = Σ Rᵢ aᵢ′ − B, with Ωᵢⱼ = ∂Rⱼ/∂aᵢ − ∂Rᵢ/∂aⱼ and any generalized force Q,
//   Σⱼ Ωᵢⱼ aⱼ′ − ∂B/∂aᵢ − ∂Rᵢ/∂t + Qᵢ = 0
#include "mechanics/transforms/transform.h"

namespace appell::mechanics {

using namespace algebra;

Transformed birkhoff(System& system, const TransformInput& /*input*/, WorkedSteps& worked) {
  if (!system.model.birkhoff) {
    throw Error("this model is no Birkhoff system",
                "that has no mass, and a 'lagrangian' that is linear in the rates of all coordinates; else choose "
                "--method hamilton");
  }
  const model::Birkhoff& given = *system.model.birkhoff;
  const auto resolve = [&](Expr e) { return system.kinematics.resolve(e); };
  const Exprs &a = given.a, R = each(resolve, given.R), rates = each([](Expr e) { return prime(e); }, a);
  const Expr B = resolve(given.B);
  const Exprs by_a = gradient(B, a), by_time = each(Derivative(system.model.time), R);
  const ExprMatrix slopes = jacobian(R, a);
  const int n = isize(a);
  ExprMatrix Omega(n, Exprs(n));

  Transformed result;
  result.variables = a;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) Omega[i][j] = slopes[j][i] - slopes[i][j];
    result.equations.push_back(dot(Omega[i], rates) - by_a[i] - by_time[i] + resolve(given.Q[i]));
    result.meanings[rates[i]] = resolve(rates[i]);
  }
  result.quantities = {{{"R"}, R}, {"B", B}, {"Omega", Omega}};

  const std::vector<std::string> names = names_of(a);
  worked.step(
      "Birkhoff's functions, the coefficients of the rates in L; and the Birkhoffian, which is the rest with its sign "
      "changed");
  worked.write_each("R(@)", "R_@", names, R);
  worked.write(Label::of("B", "B"), B);
  worked.step("Birkhoff's tensor, which is antisymmetric");
  for (int i = 0; i < n; ++i) {
    for (int j = i + 1; j < n; ++j)
      worked.write(Label::of("Omega(@, @)", R"(\Omega_{@,@})", {names[i], names[j]}), Omega[i][j]);
  }
  worked.step("The other derivatives");
  worked.write_each("∂B/∂@", R"(\frac{\partial B}{\partial @})", names, by_a);
  worked.write_each("∂R(@)/∂t", R"(\frac{\partial R_@}{\partial t})", names, by_time);
  return result;
}

}  // namespace appell::mechanics
