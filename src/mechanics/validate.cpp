#include "mechanics/validate.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "algebra/evaluate.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

/// How far an entry of RᵀR may be from the identity's; and the share of an inertia that is only rounding.
constexpr double rotation_miss = 1e-6, inertia_rounding = 1e-9;

Expr determinant(const Mat3& m) { return dot(m[0], cross(m[1], m[2])); }

/// Whether the matrix is no rotation somewhere. Where it has no value at all, nothing is known.
bool is_no_rotation(const Mat3& R, const Values& varied) {
  const Mat3 miss = transpose(R) * R - identity();
  for (int seed = 0; seed < 6; ++seed) {
    Evaluator value([&](Expr symbol) {
      if (symbol.symbol().tier == Tier::parameter) return varied(symbol);
      const double x = generic_values(seed)(symbol);
      return seed < 3 || model::role_of(symbol) == model::Role::euler ? x : x - 1;
    });
    for (const Vec3& row : miss) {
      if (std::any_of(row.begin(), row.end(), [&](Expr e) { return std::abs(value(e)) > rotation_miss; })) return true;
    }
    if (value(determinant(R)) < 0) return true;
  }
  return false;
}

void check_body(const model::Body& body, System& system, const text::Notify& notify, const Values& varied) {
  const model::Frame& frame = system.model.frames[body.frame];
  const text::Sources& sources = system.model.sources;
  Evaluator evaluate(varied);
  const auto value = [&](Expr e) { return evaluate(system.kinematics.resolve(e)); };
  if (body.has_exhaust) return;  // a limit watches its mass, and a particle has no inertia
  const double mass = value(body.mass);
  if (!(mass >= 0) || !std::isfinite(mass)) {
    throw sources.error(frame.span, fmt::format("the mass of '{}' is {:g}", frame.name, mass),
                        "a mass is a finite number, 0 or more");
  }
  double size = 0;
  for (const Vec3& row : body.inertia) {
    for (const Expr entry : row) size += std::abs(value(entry));
  }
  if (size == 0) return;
  // A real body's second moments Σ m ρρᵀ are semidefinite: no principal minor is negative.
  const Mat3& I = body.inertia;
  const Mat3 E = ((I[0][0] + I[1][1] + I[2][2]) / 2) * identity() - I;
  bool real_body = value(determinant(E)) >= -inertia_rounding * size * size * size;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    if (std::abs(value(I[i][j]) - value(I[j][i])) > inertia_rounding * size) {
      throw sources.error(
          frame.span,
          fmt::format("the inertia of '{}' is not symmetric: entry {},{} is {:g} and entry {},{} is {:g}", frame.name,
                      i + 1, j + 1, value(I[i][j]), j + 1, i + 1, value(I[j][i])),
          "give both the same value");
    }
    real_body = real_body && value(E[i][i]) >= -inertia_rounding * size &&
                value(E[i][i] * E[j][j] - E[i][j] * E[i][j]) >= -inertia_rounding * size * size;
  }
  if (real_body) return;
  notify(sources.warning(frame.span,
                         fmt::format("no real body has the inertia of '{}': one principal moment exceeds the sum of "
                                     "the other two. It is used as given",
                                     frame.name)));
}

/// One that moves with the state is left to a limit.
void check_bound(const model::Bound& bound, System& system, const Values& varied) {
  const Expr margin = system.kinematics.resolve(bound.margin);
  if (margin.reads(all_tiers & ~tiers(Tier::parameter, Tier::branch))) return;
  Evaluator value(varied);
  if (std::isfinite(value(margin)) && (bound.strict ? value(margin) > 0 : value(margin) >= 0)) return;
  const std::string shown =
      bound.shows_value ? fmt::format(" is {:g}", value(system.kinematics.resolve(bound.value))) : "";
  throw system.model.sources.error(bound.span, bound.what + shown, bound.cure);
}

void check_continuum(const model::Continuum& continuum, System& system, const Values& varied) {
  const Expr from = system.kinematics.resolve(continuum.from), length = system.kinematics.resolve(continuum.to) - from;
  const Expr density = system.kinematics.resolve(continuum.density);
  constexpr int samples = 32;
  for (int i = 0; i < samples; ++i) {
    const double s = Evaluator(varied)(from) + Evaluator(varied)(length) * (i + 0.5) / samples;
    if (Evaluator([&](Expr symbol) { return symbol == continuum.over ? s : varied(symbol); })(density * length) >= 0)
      continue;
    throw system.model.sources.error(continuum.span,
                                     fmt::format("the mass of '{}' is negative or no number at {} = {:g}",
                                                 continuum.name, continuum.over.symbol().name, s),
                                     "give a density of 0 or more, and a 'from' below 'to'");
  }
}

}  // namespace

void validate(System& system, const text::Notify& notify, const std::vector<double>& parameters) {
  const Values varied = [&](Expr symbol) { return parameters.at(symbol.symbol().tag.index); };
  const model::Model& model = system.model;
  const std::string cure =
      "its columns must be unit vectors, square to each other and right-handed: build it from rotx, roty, rotz and rot";
  for (const auto& [index, R] : system.kinematics.matrices()) {
    const model::Frame& frame = model.frames[index];
    if (is_no_rotation(R, varied))
      throw model.sources.error(frame.span, fmt::format("the 'rotate' of '{}' is no rotation", frame.name), cure);
  }
  for (const model::Attitude& attitude : model.attitudes) {
    const Mat3 R = each([&](Expr e) { return system.kinematics.resolve(e, 0, attitude.span, "an initial value"); },
                        attitude.start);
    if (is_no_rotation(R, varied))
      throw model.sources.error(attitude.span, "this attitude's value is no rotation", cure);
  }
  for (const model::Bound& bound : model.bounds) check_bound(bound, system, varied);
  for (const model::Body& body : model.bodies) {
    if (!body.is_piece) check_body(body, system, notify, varied);
  }
  for (const model::Continuum& continuum : model.continua) check_continuum(continuum, system, varied);
}

}  // namespace appell::mechanics
