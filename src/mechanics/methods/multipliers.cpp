// Lagrange's equations of the first kind: M q'' + Aᵀλ = F and A q'' = γ, where −Aᵀλ is the constraint force.
// Each element's Newton–Euler equations are in w = J q' + c. So it gives Jᵀ M_w J to M, and what it resists with while
// q' is steady is taken from the applied force, to give F.
#include "mechanics/methods/method.h"

namespace appell::mechanics {

using namespace algebra;

Equations multipliers(System& system, const Basis& basis, WorkedSteps& worked) {
  const Exprs& v = system.velocities;
  const int n = isize(v);
  const Exprs applied = generalized(system.applied(), v);
  ExprMatrix M(n, Exprs(n)), A;
  Exprs F = applied, gamma;
  Rewriter steady = zeroing(system.accelerations);
  Exprs w, resistances;
  for (const MassElement& element : system.elements) {
    append(w, element.w);
    append(resistances, element.resistance(each(steady, system.kinematics.rates(element.w))));
  }
  std::ranges::transform(F, weighted_gradient(w, resistances, v), F.begin(), std::minus<>());
  // One pass outward gives a column of each J, and one pass inward sums it over all elements.
  for (int k = 0; k < n; ++k) {
    Derivative by(v[k]);
    Exprs momenta;
    for (const MassElement& element : system.elements) {
      const Exprs column = each(by, element.w);
      for (const Exprs& row : element.M) momenta.push_back(dot(row, column));
    }
    const Exprs sums = weighted_gradient(w, momenta, v);
    for (int j = k; j < n; ++j) M[j][k] = M[k][j] = sums[j];
  }
  for (const Row& row : system.rows) {
    A.push_back(row.A.dense());
    gamma.push_back(row_gamma(row, system.model, system.kinematics));
  }
  Exprs residuals = system.constraint_terms();
  for (int j = 0; j < n; ++j) residuals[j] += dot(M[j], system.accelerations) - F[j];

  if (worked.wanted()) {
    const std::vector<std::string> names = displacement_names(v);
    worked.write_motion(system, 1, basis);
    worked.step("The mass matrix");
    for (int j = 0; j < n; ++j) {
      for (int k = j; k < n; ++k) {
        if (!M[j][k].is_zero()) worked.write(Label::of("M(@, @)", "M_{@,@}", {names[j], names[k]}), M[j][k]);
      }
    }
    worked.step("Generalized forces");
    worked.write_each("Q(@)", "Q_@", names, applied);
    worked.step("The same, less the centrifugal and Coriolis terms");
    worked.write_each("F(@)", "F_@", names, F);
    worked.step("The constraints, differentiated until they hold the accelerations");
    for (int i = 0; i < isize(A); ++i) {
      const std::string row = std::to_string(i + 1);
      for (int j = 0; j < n; ++j) {
        if (!A[i][j].is_zero()) worked.write(Label::of("A(@, @)", "A_{@,@}", {row, names[j]}), A[i][j]);
      }
      worked.write(Label::of("gamma(@)", R"(\gamma_@)", {row}), gamma[i]);
    }
  }
  return {residuals, {{"M", M}, {{"F"}, F}, {"A", A}, {{"gamma"}, gamma}}};
}

}  // namespace appell::mechanics
