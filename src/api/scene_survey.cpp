#include "api/scene_survey.h"

#include "api/scene_linkage.h"
#include "appell/error.h"

namespace appell::drawing {
namespace {

/// More than the 13 weights of the largest fit.
constexpr int survey_samples = 20;

}  // namespace

Survey::Survey(runtime::CompiledModel& compiled, Scene& scene)
    : system(compiled.system),
      model(system.model),
      scene(scene),
      start_values(compiled.workspace.reader()),
      start_(start_values) {
  for (const model::Body& body : model.bodies) {
    if (!body.is_piece && isize(bodies) < most_searched) bodies.push_back(body.frame);
  }
  samples_.reserve(survey_samples);
  for (int seed = 1; seed <= survey_samples; ++seed) {
    samples_.emplace_back([given = start_values, generic = algebra::generic_values(seed)](Expr symbol) {
      return symbol.symbol().tier == algebra::Tier::parameter ? given(symbol) : generic(symbol);
    });
  }
}

bool Survey::turns(int frame) {
  return std::ranges::any_of(model.frames[frame].rotate, [this](const model::Turn& turn) {
    return std::ranges::any_of(turn.R, [this](const Vec3& row) { return !is_fixed(resolve(row)); });
  });
}

bool Survey::is_fixed(Expr e) {
  using enum algebra::Tier;
  if (!e.reads(algebra::all_tiers & ~algebra::tiers(parameter, bound, branch))) return true;
  // Most expressions are told by two numbers, and need no derivative.
  if (std::abs(samples_[0](e) - samples_[1](e)) > exact_share * samples_[0].magnitude(e)) return false;
  return is_zero_(system.kinematics.rate(e));
}

Scene::Pose Survey::start_pose(int frame) {
  const algebra::Mat3& R = axes(frame);
  return {at_start(origin(frame)), {at_start(R[0]), at_start(R[1]), at_start(R[2])}};
}

Vec3 Survey::place(int frame) {
  const auto body = std::ranges::find(model.bodies, frame, &model::Body::frame);
  if (scene.frames[frame].has_origin || body == model.bodies.end()) return origin(frame);
  return origin(frame) + axes(frame) * resolve(body->com);
}

Column Survey::sampled(Expr e) {
  Column values(samples_.size());
  std::ranges::transform(samples_, values.begin(), [e](algebra::Evaluator& sample) { return sample(e); });
  return values;
}

int Survey::record(const Vec3& vector) {
  vectors.push_back(vector);
  return scene.vectors++;
}

Exprs members_read(std::span<const Expr> roots, model::Role role, int primes) {
  Exprs symbols = algebra::symbols_of(roots, algebra::tiers(algebra::Tier::waiting));
  std::erase_if(symbols, [&](Expr e) { return model::role_of(e) != role || e.symbol().primes != primes; });
  return symbols;
}

std::vector<Vec3> add_fittings(runtime::CompiledModel& compiled, Scene& scene) {
  Survey survey(compiled, scene);
  for (const auto rule :
       {mark_drawing_origins, find_rolling, find_springs, find_joints, find_contacts, find_walls, find_arrows}) {
    try {
      rule(survey);
    } catch (const Error&) {
      continue;  // a formula that has no derivative costs only a part of the picture
    }
  }
  return survey.vectors;
}

}  // namespace appell::drawing
