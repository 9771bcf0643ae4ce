// D'Alembert's principle. Add to each body its inertial force −m a, at its centre of mass, and its inertial torque
// −dH/dt about that centre; then all loads together do no virtual work:
//   Σ (F − m a)·δr + Σ (τ − dH/dt)·δθ = 0
// All in world axes. A body that changes shape has, besides, a modal force on each velocity of its own.
#include "mechanics/methods/method.h"

namespace appell::mechanics {

using namespace algebra;

Equations dalembert(System& system, const Basis& basis, WorkedSteps& worked) {
  Kinematics& kinematics = system.kinematics;
  Rewriter eliminate = basis.eliminator();
  const std::vector<std::string> names = displacement_names(basis.speeds);
  std::vector<Derivative> of_position, of_velocity;
  for (const Exprs& direction : basis.directions) {
    of_position.push_back(kinematics.variation(direction));
    of_velocity.emplace_back(system.velocities, direction);
  }
  // The inertial loads are as a free-body diagram has them: in the coordinates, unless the model has speeds of its own.
  Rewriter shown = system.speeds.empty() ? zeroing({}) : basis.eliminator();
  Equations result;
  Exprs inertial_work(names.size());
  std::vector<std::pair<Label, Vec3>> loads, displacements;
  for (const MassElement& element : system.elements) {
    const Pose& pose = kinematics.pose(element.frame);
    const Vec3 force = -element.mass * kinematics.rates(kinematics.rates(system.centre(element)));
    const Vec3 torque = -kinematics.rates(pose.R_WF * element.spin);
    const Exprs own(element.w.begin() + MassElement::rigid, element.w.end());
    Exprs modal;
    if (!own.empty()) {
      const Exprs resistance = element.resistance(kinematics.rates(element.w));
      modal = each(std::negate<>(), Exprs(resistance.begin() + MassElement::rigid, resistance.end()));
    }
    for (int r = 0; r < isize(names); ++r) {
      const Vec3 turn = each(of_velocity[r], pose.w_WF);
      const Vec3 shift = each(of_position[r], pose.p_WF) + cross(turn, pose.R_WF * element.com);
      inertial_work[r] += dot(force, shift) + dot(torque, turn) + dot(modal, each(of_velocity[r], own));
      if (!worked.wanted()) continue;
      displacements.emplace_back(Label::of("δr(@)/δ@", R"(\delta\mathbf{r}_@/\delta @)", {element.name, names[r]}),
                                 shift);
      if (turns(element))
        displacements.emplace_back(
            Label::of("δtheta(@)/δ@", R"(\delta\boldsymbol{\theta}_@/\delta @)", {element.name, names[r]}), turn);
    }
    const auto report = [&](const char* key, const auto& values) {
      result.quantities.emplace_back(std::vector<std::string>{"inertial", element.name, key},
                                     each(shown, Exprs(values.begin(), values.end())));
    };
    report("force", force);
    report("torque", torque);
    if (!own.empty()) report("modal", modal);
    loads.emplace_back(Label::of("F*(@)", R"(\mathbf{F}^*_@)", {element.name}), force);
    loads.emplace_back(Label::of("M*(@)", R"(\mathbf{M}^*_@)", {element.name}), torque);
  }
  inertial_work = each(eliminate, inertial_work);
  const Exprs applied_work = each(eliminate, basis.project(generalized(system.applied(), system.velocities)));
  for (int r = 0; r < isize(names); ++r) result.residuals.push_back(-(applied_work[r] + inertial_work[r]));

  worked.write_motion(system, 0, basis);
  worked.write_motion(system, 2, basis);
  worked.step("Inertial forces, and inertial torques about the centres of mass");
  for (const auto& [label, value] : loads) worked.write(label, each(shown, value));
  worked.write_directions(system, basis);
  worked.step("Virtual displacements and turns of the bodies");
  for (const auto& [label, value] : displacements) worked.write(label, value);
  worked.step("The virtual work of the applied loads");
  worked.write_each("δW/δ@", R"(\delta W/\delta @)", names, applied_work);
  worked.step("The virtual work of the inertial loads");
  worked.write_each("δW*/δ@", R"(\delta W^*/\delta @)", names, inertial_work);
  return result;
}

}  // namespace appell::mechanics
