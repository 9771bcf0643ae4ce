#include "mechanics/system.h"

#include <fmt/core.h>

#include "mechanics/reaction.h"

namespace appell::mechanics {

using namespace algebra;
using model::Role;
using model::role_of;
using model::Total;

System::System(const model::Model& model, Resolution resolution)
    : model(model),
      resolution(resolution),
      kinematics(model, resolution, [this](Expr symbol) { return total(symbol); }),
      velocities(model.velocities),
      accelerations(derivatives_at(model, 2)),
      elements(mass_elements(model, kinematics, resolution.purpose)) {
  known_ = Known::mass;
  resolve_loads();
  resolve_speeds();
  rows = constraint_rows(model, kinematics);
  known_ = Known::everything;
}

System::System(const System& other)
    : model(other.model),
      resolution(other.resolution),
      known_(other.known_),
      reactions_(other.reactions_),
      kinematics(other.kinematics, [this](Expr symbol) { return total(symbol); }),
      velocities(other.velocities),
      accelerations(other.accelerations),
      elements(other.elements),
      rows(other.rows),
      gravity(other.gravity),
      potential(other.potential),
      loads(other.loads),
      speeds(other.speeds),
      servos(other.servos) {}

void System::resolve_loads() {
  constexpr Tiers still = tiers(Tier::time, Tier::position, Tier::state, Tier::input),
                  moving = still | tiers(Tier::velocity);
  const auto resolver = [this](Tiers allowed, text::Span span, const char* what) {
    return [this, allowed, span, what](Expr e) { return kinematics.resolve(e, allowed, span, what); };
  };
  for (const model::Quantity& given : model.gravity) {
    const Exprs g = each(resolver(still, given.span, "gravity"), given.values);
    gravity = gravity + Vec3{g[0], g[1], g[2]};
  }
  for (const model::Quantity& given : model.potentials) {
    for (const Expr symbol : symbols_of(given.values, tiers(Tier::waiting))) {
      const auto read = static_cast<Total>(symbol.symbol().tag.index);
      if (role_of(symbol) != Role::total || (read != Total::potential && read != Total::energy)) continue;
      throw model.sources.error(given.span, fmt::format("a potential may not read {}", symbol.symbol().name),
                                "it is a part of that: write it out");
    }
    potential += resolver(still, given.span, "a potential")(given.values[0]);
  }
  for (const model::Load& given : model.loads) {
    const auto resolve = resolver(moving, given.span, "a load");
    loads.push_back({given.span, each(resolve, given.efforts), each(resolve, given.flows)});
  }
  for (const model::Quantity& given : model.dissipations) {
    const Expr rayleigh = resolver(moving, given.span, "a dissipation function")(given.values[0]);
    const Exprs rates = symbols_of(rayleigh, tiers(Tier::velocity));
    loads.push_back({given.span, gradient(-rayleigh, rates), rates});
  }
}

void System::resolve_speeds() {
  for (const model::Variable& speed : model.speeds) {
    const Expr value = kinematics.resolve(speed.value.value_or(0), tiers(Tier::time, Tier::position, Tier::velocity),
                                          speed.span, "a speed");
    if (!is_affine(value, velocities)) {
      throw model.sources.error(speed.span,
                                fmt::format("the speed '{}' is not affine in the rates", speed.symbol.symbol().name),
                                "write it as a sum of rates times functions of coordinates, or make it an output");
    }
    speeds.push_back(value);
  }
}

int System::order() const {
  int highest = 0;
  for (const Row& row : rows) highest = std::max(highest, row.order);
  return highest;
}

Vec3 System::centre(const MassElement& element) const {
  const Pose& pose = kinematics.pose(element.frame);
  return pose.p_WF + pose.R_WF * element.com;
}

Vec3 System::first_moment() const {
  Vec3 sum;
  for (const MassElement& element : elements) sum = sum + element.mass * centre(element);
  return sum;
}

Expr System::kinetic_energy() const {
  Expr sum;
  for (const MassElement& element : elements) sum += element.T;
  return sum;
}

model::Load System::applied(bool with_weight) {
  model::Load all{{}, kinematics.position_gradient(-potential), velocities};
  for (const model::Load& load : loads) {
    append(all.efforts, load.efforts);
    append(all.flows, load.flows);
  }
  if (with_weight) {
    append(all.efforts, gravity);
    append(all.flows, kinematics.rates(first_moment()));
  }
  return all;
}

Exprs System::constraint_terms() const {
  Exprs terms(velocities.size());
  for (const Row& row : rows) {
    for (int j = 0; j < isize(terms); ++j) terms[j] += row.A[j] * row.multiplier;
  }
  return terms;
}

Expr System::total(Expr symbol) {
  const auto [role, index, part] = symbol.symbol().tag;
  if (role_of(symbol) == Role::partial) {  // by a parameter, which only the symbolic system still has
    if (!symbolic_) symbolic_ = std::make_unique<System>(model, Resolution{});
    return kinematics.resolve(symbolic_->kinematics.resolve(symbol));
  }
  const bool reaction = role_of(symbol) == Role::reaction;
  if (known_ < (reaction ? Known::everything : Known::mass)) {
    throw Error(fmt::format("this may not read {}, which depends on it", symbol.symbol().name),
                "write it out in coordinates");
  }
  if (reaction) {
    if (reactions_.empty()) reactions_ = joint_reactions(*this);
    return part < 3 ? reactions_[index].linear[part] : reactions_[index].angular[part - 3];
  }
  Expr mass;
  Vec3 angular;
  switch (static_cast<Total>(index)) {
    case Total::kinetic: return kinetic_energy();
    case Total::potential: return potential_energy();
    case Total::energy: return kinetic_energy() + potential_energy();
    case Total::momentum: return kinematics.rate(first_moment()[part]);
    case Total::com:
      for (const MassElement& element : elements) mass += element.mass;
      if (mass.is_zero()) throw Error("the system has no mass, and so no centre of mass", "add a particle or a body");
      return first_moment()[part] / mass;
    default:
      for (const MassElement& element : elements) {
        const Vec3 p_WC = centre(element);
        angular = angular + kinematics.pose(element.frame).R_WF * element.spin +
                  element.mass * cross(p_WC, kinematics.rates(p_WC));
      }
      return angular[part];
  }
}

Exprs generalized(const model::Load& load, const Exprs& velocities) {
  return weighted_gradient(load.flows, load.efforts, velocities);
}

}  // namespace appell::mechanics
