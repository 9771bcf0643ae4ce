// Finds in a model's formulas what holds its bodies, so that it can be drawn. No motion depends on any of it.
#pragma once

#include "api/scene_geometry.h"
#include "runtime/compiled_model.h"

namespace appell::drawing {

using algebra::Expr;
using algebra::Exprs;
using algebra::isize;
using algebra::Vec3;

/// A rule that searches looks at only so many bodies, and so many formulas.
constexpr int most_searched = 48;

/// The questions that the rules ask of a model, and the scene that they add to. All expressions are resolved.
class Survey {
 public:
  /// The scene has its frames, shapes and gravity, and the workspace holds the start.
  Survey(runtime::CompiledModel& compiled, Scene& scene);

  Expr resolve(Expr e) { return system.kinematics.resolve(e); }
  Vec3 resolve(const Vec3& v) { return {resolve(v[0]), resolve(v[1]), resolve(v[2])}; }
  [[nodiscard]] const Vec3& origin(int frame) const { return system.kinematics.pose(frame).p_WF; }
  [[nodiscard]] const algebra::Mat3& axes(int frame) const { return system.kinematics.pose(frame).R_WF; }
  /// A frame's origin; or the centre of a body that has only the drawing's.
  Vec3 place(int frame);
  /// Whether the frame turns in its parent.
  bool turns(int frame);
  /// Whether it is constant in every motion.
  bool is_fixed(Expr e);
  bool is_fixed(const Vec3& v) { return is_fixed(v[0]) && is_fixed(v[1]) && is_fixed(v[2]); }
  bool is_zero(Expr e) { return is_zero_(e); }

  double at_start(Expr e) { return start_(e); }
  Point at_start(const Vec3& v) { return {start_(v[0]), start_(v[1]), start_(v[2])}; }
  Scene::Pose start_pose(int frame);
  /// Its values at some arbitrary states, which are always the same.
  Column sampled(Expr e);
  std::vector<Column> sampled(const Vec3& v) { return {sampled(v[0]), sampled(v[1]), sampled(v[2])}; }

  /// Has each snapshot hold this vector, and returns its place there.
  int record(const Vec3& vector);

  mechanics::System& system;
  const model::Model& model;
  Scene& scene;
  const algebra::Values start_values;
  std::vector<int> bodies;  ///< the frames of the first few
  std::vector<Vec3> vectors;

 private:
  algebra::Evaluator start_;
  std::vector<algebra::Evaluator> samples_;
  algebra::ZeroTest is_zero_;
};

/// The waiting symbols of this role that an unresolved expression reads, with so many primes.
Exprs members_read(std::span<const Expr> roots, model::Role role, int primes = 0);

// The rules, in the order in which they are applied.
/// The contact point, the wheel or ball, and the ground of what rolls.
void find_rolling(Survey& survey);
/// The springs and dampers, be they statements or squares in a potential or a dissipation; and a road under one.
void find_springs(Survey& survey);
/// Links and pivots; and for a frame that hangs from none, the curve or surface that it moves on.
void find_joints(Survey& survey);
/// The planes of gaps and constraints, and the links that constraints stand for.
void find_walls(Survey& survey);
/// The planes that the model declares, and the force at each point of a contact between shapes.
void find_contacts(Survey& survey);
/// The outputs that are forces.
void find_arrows(Survey& survey);

/// The curve or surface, in its parent's axes, that a frame's coordinates and their constraints confine it to.
std::optional<Scene::Guide> guide_of(Survey& survey, int frame);

/// Applies all the rules, and returns the vectors that each snapshot must hold. It never fails.
std::vector<Vec3> add_fittings(runtime::CompiledModel& compiled, Scene& scene);

}  // namespace appell::drawing
