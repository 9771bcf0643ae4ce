#include "mechanics/worked_steps.h"

#include <algorithm>

#include "algebra/readable.h"

namespace appell::mechanics {

using namespace algebra;

namespace {

constexpr int most_trial_axes = 4;

bool moves_in_a_plane(const System& system) {
  return std::ranges::all_of(system.elements, [&](const MassElement& element) {
    const Vec3& w = system.kinematics.pose(element.frame).w_WF;
    return system.centre(element)[2].is_zero() && w[0].is_zero() && w[1].is_zero();
  });
}

}  // namespace

Label Label::of(std::string text, std::string latex, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    text.replace(text.find('@'), 1, name);
    latex.replace(latex.find('@'), 1, "{" + name_to_latex(name) + "}");
  }
  return {text, latex};
}

void WorkedSteps::step(std::string title) {
  if (!wanted_) return;
  if (!steps_.empty() && steps_.back().lines.empty()) steps_.pop_back();
  steps_.push_back({std::move(title), {}});
}

void WorkedSteps::write(const Label& label, Expr value) {
  if (wanted_) steps_.back().lines.push_back({label, {value}});
}

void WorkedSteps::write(const Label& label, const Vec3& value) {
  if (!wanted_ || is_zero(value)) return;
  Exprs parts(value.begin(), value.end());
  if (planar_ && parts[2].is_zero()) parts.pop_back();
  if (planar_ && parts[0].is_zero() && parts[1].is_zero()) parts = {value[2]};
  steps_.back().lines.push_back({label, parts});
}

/// In the world's axes, unless those of the body or of a frame that carries it make it shorter.
void WorkedSteps::write_in_best_axes(System& system, const MassElement& element, const Label& label,
                                     const Vec3& value) {
  std::vector<int> frames = {0, element.frame};
  for (int frame = element.frame - 1; frame > 0 && isize(frames) < most_trial_axes; --frame) frames.push_back(frame);
  Exprs all;
  for (const int frame : frames) append(all, transpose(system.kinematics.pose(frame).R_WF) * value);
  const std::vector<Formula> formulas = closed_forms(all);
  std::vector<long> sizes(frames.size());
  for (int i = 0; i < isize(all); ++i)
    sizes[i / 3] += formulas[i] ? formulas[i]->size : std::numeric_limits<int>::max();
  const auto best = std::ranges::min_element(sizes) - sizes.begin();
  if (best == 0) return write(label, value);
  const Label axes = Label::of(" in @", "^{(@)}", {system.model.frames[frames[best]].name});
  write({label.text + axes.text, label.latex + axes.latex}, Vec3{all[3 * best], all[3 * best + 1], all[3 * best + 2]});
}

void WorkedSteps::write_each(const std::string& text, const std::string& latex, const std::vector<std::string>& names,
                             const Exprs& values) {
  for (int i = 0; wanted_ && i < isize(values); ++i) write(Label::of(text, latex, {names[i]}), values[i]);
}

void WorkedSteps::write_motion(System& system, int order, const Basis& basis) {
  if (!wanted_) return;
  const std::array<const char*, 3> titles = {
      "Positions of the centres of mass, in world axes",
      "Velocities of the centres of mass, in world axes unless others are named; and angular velocities, in the "
      "bodies' own",
      "Accelerations of the centres of mass and angular accelerations, likewise"};
  planar_ = moves_in_a_plane(system);
  const std::array<std::string, 3> linear = {"r", "v", "a"}, angular = {"", "omega", "alpha"};
  step(titles.at(order));
  Rewriter eliminate = basis.eliminator();
  for (const MassElement& element : system.elements) {
    if (element.mass.is_zero() && !turns(element)) continue;
    Vec3 centre = system.centre(element), turning{element.w[3], element.w[4], element.w[5]};
    for (int i = 0; i < order; ++i) centre = system.kinematics.rates(centre);
    if (order == 2) turning = system.kinematics.rates(turning);
    const Label label = Label::of(linear.at(order) + "(@)", "\\mathbf{" + linear.at(order) + "}_@", {element.name});
    order == 0 ? write(label, centre) : write_in_best_axes(system, element, label, each(eliminate, centre));
    if (order == 0 || !turns(element)) continue;
    write(Label::of(angular.at(order) + "(@)", "\\boldsymbol{\\" + angular.at(order) + "}_@", {element.name}),
          each(eliminate, turning));
  }
}

void WorkedSteps::write_directions(const System& system, const Basis& basis) {
  if (!wanted_) return;
  step("The virtual displacements that the constraints and speeds allow");
  const std::vector<std::string> all = displacement_names(system.velocities),
                                 independent = displacement_names(basis.speeds);
  for (int j = 0; j < isize(all); ++j) {
    if (std::count(basis.speeds.begin(), basis.speeds.end(), system.velocities[j]) > 0) continue;
    for (int r = 0; r < isize(independent); ++r) {
      if (basis.directions[r][j].is_zero()) continue;
      write(Label::of("h(@, @)", "h_{@,@}", {all[j], independent[r]}), basis.directions[r][j]);
    }
  }
}

std::vector<std::string> names_of(const Exprs& symbols) {
  std::vector<std::string> names;
  for (const Expr symbol : symbols) names.push_back(symbol.symbol().text());
  return names;
}

std::vector<std::string> displacement_names(const Exprs& speeds) {
  std::vector<std::string> names;
  for (const Expr speed : speeds) {
    std::string name = speed.symbol().name;
    std::replace(name.begin(), name.end(), '.', '_');
    names.push_back(speed.symbol().primes > 0 ? name : "pi_" + name);
  }
  return names;
}

bool turns(const MassElement& element) { return !element.has_own_velocities() && !is_zero(element.spin); }

}  // namespace appell::mechanics
