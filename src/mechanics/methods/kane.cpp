// Kane's equations (Kane and Levinson 1985). With the partial velocities ∂w/∂u_r of each element and each load,
//   Fr = Σ effort · ∂flow/∂u_r        Fr* = −Σ (M_w w' + b) · ∂w/∂u_r
// where each element works in its own axes. Mind the sign: our residual is −(Fr + Fr*).
#include "mechanics/methods/method.h"

namespace appell::mechanics {

using namespace algebra;

namespace {

void show_partial_velocities(System& system, const Basis& basis, std::vector<Derivative>& partial,
                             WorkedSteps& worked) {
  worked.step("Partial velocities and partial angular velocities");
  const std::vector<std::string> names = names_of(basis.speeds);
  for (const MassElement& element : system.elements) {
    const Vec3 v = system.kinematics.rates(system.centre(element)), w{element.w[3], element.w[4], element.w[5]};
    for (int r = 0; r < isize(names); ++r) {
      worked.write(Label::of("∂v(@)/∂@", R"(\partial\mathbf{v}_@/\partial @)", {element.name, names[r]}),
                   each(partial[r], v));
      if (!turns(element)) continue;
      worked.write(Label::of("∂omega(@)/∂@", R"(\partial\boldsymbol{\omega}_@/\partial @)", {element.name, names[r]}),
                   each(partial[r], w));
    }
  }
}

}  // namespace

Equations kane(System& system, const Basis& basis, WorkedSteps& worked) {
  std::vector<Derivative> partial;
  partial.reserve(basis.directions.size());
  for (const Exprs& direction : basis.directions) partial.emplace_back(system.velocities, direction);

  const model::Load applied = system.applied();
  Exprs Fr, Fr_star(partial.size()), residuals;
  for (Derivative& by_speed : partial) Fr.push_back(dot(applied.efforts, each(by_speed, applied.flows)));
  for (const MassElement& element : system.elements) {
    const Exprs resistance = element.resistance(system.kinematics.rates(element.w));
    for (int r = 0; r < isize(partial); ++r) Fr_star[r] -= dot(resistance, each(partial[r], element.w));
  }
  Rewriter eliminate = basis.eliminator();
  Fr = each(eliminate, Fr);
  Fr_star = each(eliminate, Fr_star);
  for (int r = 0; r < isize(Fr); ++r) residuals.push_back(-(Fr[r] + Fr_star[r]));

  worked.write_motion(system, 1, basis);
  if (worked.wanted()) show_partial_velocities(system, basis, partial, worked);
  worked.write_motion(system, 2, basis);
  worked.step("Generalized active forces");
  worked.write_each("Fr(@)", "F_@", names_of(basis.speeds), Fr);
  worked.step("Generalized inertia forces");
  worked.write_each("Fr*(@)", "F^*_@", names_of(basis.speeds), Fr_star);
  return {residuals, {{{"Fr"}, Fr}, {{"Fr_star"}, Fr_star}}};
}

}  // namespace appell::mechanics
