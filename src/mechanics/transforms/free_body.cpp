// D'Alembert's method with free bodies. Each body is cut free at its joint, whose force and moment on it are unknowns.
// With its inertial force −m a and its inertial moment −dH/dt, all loads on it balance. Moments are about its centre of
// mass; or about its hinge, where it turns about a fixed point.
//
// A joint does no work on a motion that it allows, but for what acts within it. That closes the system, and where it
// decides an unknown, as the moment of a free hinge, the value is put in.
#include <fmt/core.h>

#include "algebra/formula.h"
#include "mechanics/reaction.h"
#include "mechanics/release.h"
#include "mechanics/transforms/transform.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

/// Three forces, then three moments.
using Six = std::array<Expr, 6>;

constexpr std::array<const char*, 6> component_names = {"X", "Y", "Z", "Mx", "My", "Mz"};

Six six_of(const Spatial& load) {
  return {load.linear[0], load.linear[1], load.linear[2], load.angular[0], load.angular[1], load.angular[2]};
}

bool is_out_of_plane(int component) { return component >= 2 && component < 5; }

struct CutBody {
  int frame = 0;
  Vec3 arm;          ///< from its origin to the point of its moments
  Spatial inertial;  ///< with the moment about that point
  Spatial joint;     ///< the unknowns, with the moment about its origin
  Spatial loads;     ///< all but the inertial ones, likewise
  bool is_particle = false;

  [[nodiscard]] Six sums() const {
    return six_of({loads.linear + inertial.linear, loads.angular - cross(arm, loads.linear) + inertial.angular});
  }
};

void add_inertial_loads(System& system, CutBody& body, Transformed& result, WorkedSteps& worked) {
  Kinematics& kinematics = system.kinematics;
  const Pose& pose = kinematics.pose(body.frame);
  const std::vector<std::string> name{system.model.frames[body.frame].name};
  std::vector<const MassElement*> elements;
  for (const MassElement& element : system.elements) {
    if (element.frame == body.frame) elements.push_back(&element);
  }
  const MassElement& first = *elements[0];
  const bool is_rigid = elements.size() == 1 && !first.has_own_velocities();
  const bool is_hinged = is_zero(kinematics.rates(pose.p_WF)) && !is_zero(first.com) && !is_zero(pose.w_WF);
  body.is_particle = is_rigid && is_zero(first.spin) && !is_hinged;
  if (!is_hinged) body.arm = pose.R_WF * first.com;
  for (const MassElement* element : elements) {
    const Vec3 force = -element->mass * kinematics.rates(kinematics.rates(system.centre(*element)));
    body.inertial.linear = body.inertial.linear + force;
    body.inertial.angular = body.inertial.angular - kinematics.rates(pose.R_WF * element->spin) +
                            cross(pose.R_WF * element->com - body.arm, force);
  }
  const auto report = [&](const char* key, const Label& label, const Vec3& value) {
    result.quantities.emplace_back(std::vector<std::string>{"inertial", name[0], key},
                                   Exprs(value.begin(), value.end()));
    worked.write(label, value);
  };
  worked.step(
      fmt::format("The inertial loads on {}, reduced to its {}", name[0], is_hinged ? "hinge" : "centre of mass"));
  if (is_hinged && is_rigid) {
    const Vec3 moment = first.mass * (pose.R_WF * first.com);
    report("tangential", Label::of("Ft*(@)", R"(\mathbf{F}^{*t}_@)", name),
           -cross(kinematics.rates(pose.w_WF), moment));
    report("normal", Label::of("Fn*(@)", R"(\mathbf{F}^{*n}_@)", name), -cross(pose.w_WF, cross(pose.w_WF, moment)));
  }
  report("force", Label::of("F*(@)", R"(\mathbf{F}^*_@)", name), body.inertial.linear);
  report("torque", Label::of("M*(@)", R"(\mathbf{M}^*_@)", name), body.inertial.angular);
}

/// Gives each body its loads, from the last to the first, since a joint's load also acts on what carries that joint.
/// Returns, for each velocity, what no body's load accounts for: that must be 0.
Exprs share_out_loads(System& system, std::vector<CutBody>& bodies) {
  std::vector<int> frames(bodies.size());
  std::ranges::transform(bodies, frames.begin(), &CutBody::frame);
  Release release(system, frames);
  System& cut = release.system();
  const auto held = [&](Expr e) { return release.held(e); };
  model::Load all = cut.applied();
  for (const MassElement& element : cut.elements) {  // the inertia that is no body's, and that of deformation
    const Exprs resistance = element.resistance(cut.kinematics.rates(element.w));
    for (int i = MassElement::rigid; i < isize(resistance); ++i) {
      all.efforts.push_back(-resistance[i]);
      all.flows.push_back(element.w[i]);
    }
  }
  Exprs left = generalized(all, cut.velocities);
  std::ranges::transform(left, cut.constraint_terms(), left.begin(), std::minus<>());
  left = each(held, left);
  for (const CutBody& body : bodies) release.add_load(body.frame, body.joint, left);
  for (auto body = bodies.rbegin(); body != bodies.rend(); ++body) {
    body->loads = release.load_on(body->frame, left);
    const Pose& pose = cut.kinematics.pose(body->frame);
    const Six flows = six_of({cut.kinematics.rates(pose.p_WF), pose.w_WF}), efforts = six_of(body->loads);
    const Exprs taken =
        weighted_gradient({flows.begin(), flows.end()}, {efforts.begin(), efforts.end()}, cut.velocities);
    std::ranges::transform(left, each(held, taken), left.begin(), std::minus<>());
  }
  left.resize(system.velocities.size());
  return each(std::negate<>(), left);
}

/// Whether the unknowns out of the plane z = 0 can be 0, with nothing left of their sums.
bool is_planar(const std::vector<CutBody>& bodies, Rewriter& in_plane) {
  ZeroTest is_zero;
  return std::ranges::all_of(bodies, [&](const CutBody& body) {
    const Six sums = body.sums();
    return is_zero(in_plane(sums[2])) && is_zero(in_plane(sums[3])) && is_zero(in_plane(sums[4]));
  });
}

/// The unknowns that the conditions decide on their own.
SymbolValues decided_loads(const Exprs& conditions, const Exprs& unknowns, const Values& state) {
  SymbolValues found = solve_in_closed_form(conditions, unknowns, state, true);
  Rewriter without = zeroing(unknowns);
  ZeroTest is_zero;
  std::erase_if(found, [&](const auto& entry) { return !is_zero(entry.second - without(entry.second)); });
  for (auto& [unknown, value] : found) value = without(value);
  return found;
}

}  // namespace

Transformed free_body(System& system, const TransformInput& input, WorkedSteps& worked) {
  const model::Model& model = system.model;
  if (model.birkhoff)
    throw model.sources.error(model.birkhoff->span, "a Birkhoff system has no bodies to cut free",
                              "choose --method birkhoff");
  Transformed result;
  worked.write_motion(system, 2, free_basis(system));
  std::vector<CutBody> bodies;
  Exprs unknowns, out_of_plane;
  for (int frame = 1; frame < isize(model.frames); ++frame) {
    if (std::ranges::count(system.elements, frame, &MassElement::frame) == 0) continue;
    CutBody& body = bodies.emplace_back();
    body.frame = frame;
    for (int i = 0; i < 6; ++i) {
      const std::string name = free_name(model, fmt::format("{}_{}", component_names.at(i), model.frames[frame].name));
      (i < 3 ? body.joint.linear[i] : body.joint.angular[i - 3]) =
          unknowns.emplace_back(make_symbol(name, Tier::multiplier, model::Role::other));
      if (is_out_of_plane(i)) out_of_plane.push_back(unknowns.back());
    }
    add_inertial_loads(system, body, result, worked);
  }

  // Each closing equation gets a symbol for its miss, by which the check follows it into the others.
  const Exprs closing = share_out_loads(system, bodies);
  const Exprs misses = each([](Expr) { return make_symbol("miss", Tier::datum, model::Role::other); }, closing);
  Rewriter in_plane = zeroing(out_of_plane);
  const bool planar = is_planar(bodies, in_plane);
  Exprs equations, conditions = planar ? out_of_plane : Exprs();
  std::vector<Label> labels;
  for (const CutBody& body : bodies) {
    const Six sums = body.sums();
    for (int i = 0; i < 6; ++i) {
      const std::string sum = planar && i == 5 ? "M" : component_names.at(i);
      equations.push_back(sums[i]);
      labels.push_back(
          Label::of("Σ" + sum + "(@)",
                    "\\textstyle\\sum " + name_to_latex(sum.size() > 1 ? "M_" + sum.substr(1) : sum) + "^{(@)}",
                    {model.frames[body.frame].name}));
      if (i >= 3 && body.is_particle) conditions.push_back(sums[i]);
    }
  }
  const std::vector<std::string> displacements = displacement_names(system.velocities);
  for (int j = 0; j < isize(closing); ++j) {
    conditions.push_back(equations.emplace_back(closing[j] - misses[j]));
    labels.push_back(Label::of("δW/δ@", R"(\delta W/\delta @)", {displacements[j]}));
  }
  const SymbolValues decided = decided_loads(conditions, unknowns, input.states[0]);
  Rewriter put(decided), exactly = zeroing(misses);
  ZeroTest is_zero;
  const Exprs works = each(exactly, each(put, Exprs(equations.end() - isize(closing), equations.end())));
  for (int i = 0; i < isize(equations); ++i) {
    const Expr equation = put(equations[i]);
    if (is_zero(exactly(equation))) continue;
    const auto repeats = [&](Expr work) {
      return is_zero(exactly(equation) - work) || is_zero(exactly(equation) + work);
    };
    if (i < 6 * isize(bodies) && i % 6 >= 3 && bodies[i / 6].is_particle && std::ranges::any_of(works, repeats))
      continue;
    result.equations.push_back(exactly(equation));
    result.labels.push_back(labels[i]);
    result.weights.push_back(gradient(-equation, misses));
  }

  const std::vector<Spatial> reactions = joint_reactions(system);
  worked.step("What the joints carry, where that follows from the motions that they allow");
  for (int k = 0; k < isize(unknowns); ++k) {
    result.meanings[unknowns[k]] = six_of(reactions[bodies[k / 6].frame])[k % 6];
    if (!decided.contains(unknowns[k])) {
      result.variables.push_back(unknowns[k]);
    } else if (!planar || !is_out_of_plane(k % 6)) {
      worked.write(Label::of("@", "@", {unknowns[k].symbol().name}), exactly(decided.at(unknowns[k])));
    }
  }
  append(result.variables, system.accelerations);
  return result;
}

}  // namespace appell::mechanics
