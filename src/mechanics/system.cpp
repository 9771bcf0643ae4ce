#include "mechanics/system.h"

#include <fmt/core.h>

#include "algebra/callee.h"
#include "algebra/taylor.h"
#include "mechanics/contact.h"
#include "mechanics/legendre.h"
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
  resolve_contacts();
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
      rate_potential(other.rate_potential),
      loads(other.loads),
      speeds(other.speeds),
      servos(other.servos) {}

/// Its terms that read rates act as a kinetic energy does.
void System::resolve_potential(const model::Quantity& given) {
  const bool is_lagrangian = given.name == model::lagrangian_term;
  const std::string what = is_lagrangian ? "a Lagrangian" : "a potential";
  for (const Expr symbol : symbols_of(given.values, tiers(Tier::waiting))) {
    const auto read = static_cast<Total>(symbol.symbol().tag.index);
    if (role_of(symbol) != Role::total || read < Total::potential || read > Total::lagrangian) continue;
    throw model.sources.error(given.span, fmt::format("{} may not read {}", what, symbol.symbol().name),
                              "it is a part of that: write it out");
  }
  constexpr Tiers mechanical = tiers(Tier::time, Tier::position, Tier::velocity);
  Expr in_rates;
  Exprs terms{kinematics.resolve(given.values[0], mechanical | tiers(Tier::state, Tier::input), given.span, what)};
  while (!terms.empty()) {
    const Expr term = terms.back(), sign = term.op() == Op::neg ? -1 : 1, size = sign * term;
    terms.pop_back();
    if (!term.reads(tiers(Tier::velocity))) {
      potential += term;
    } else if (size.op() == Op::add || size.op() == Op::sub) {
      append(terms, Exprs{sign * size.arg(0), (size.op() == Op::add ? sign : -sign) * size.arg(1)});
    } else {
      in_rates += kinematics.resolve(term, mechanical, given.span, "a term in rates");
    }
  }
  if (in_rates.is_zero()) return;
  const std::string name = fmt::format("{}_{}", is_lagrangian ? "lagrangian" : "potential", given.span.line);
  const auto twins =
      std::ranges::count_if(elements, [&](const MassElement& other) { return other.name.starts_with(name); });
  elements
      .emplace_back(
          energy_element(twins > 0 ? fmt::format("{}[{}]", name, twins + 1) : name, -in_rates, model, kinematics))
      .is_lagrangian = true;
  if (!is_lagrangian) rate_potential += in_rates;
}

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
  for (const model::Quantity& given : model.potentials) resolve_potential(given);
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

void System::resolve_contacts() {
  for (const model::Contact& contact : model.contacts) {
    if (!resolution.released) check_contact(*this, contact);
    if (resolution.released || (resolution.purpose == Purpose::reading && !contact.is_unwritten()))
      loads.push_back(load_of(*this, contact));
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

Vec3 System::centre(const MassElement& element) const { return kinematics.pose(element.frame).point(element.com); }

Vec3 System::first_moment() const {
  Vec3 sum;
  for (const MassElement& element : elements) sum = sum + element.mass * centre(element);
  return sum;
}

Vec3 System::momentum() {
  Vec3 sum;
  for (const MassElement& element : elements) sum = sum + element.mass * kinematics.rates(centre(element));
  return sum;
}

Vec3 System::angular_momentum() {
  Vec3 sum;
  for (const MassElement& element : elements) {
    const Vec3 p_WC = centre(element);
    sum = sum + kinematics.pose(element.frame).R_WF * element.spin + element.mass * cross(p_WC, kinematics.rates(p_WC));
  }
  return sum;
}

Expr System::energy() const {
  Expr sum;
  for (const MassElement& element : elements)
    sum += element.is_lagrangian ? dot(gradient(element.T, velocities), velocities) - element.T : element.T;
  return sum + potential_energy() + (model.birkhoff ? model.birkhoff->B : 0);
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
    append(all.flows, momentum());
  }
  return all;
}

Exprs System::constraint_terms() const {
  Exprs terms(velocities.size());
  for (const Row& row : rows) {
    for (int k = 0; k < isize(row.A.columns); ++k) terms[row.A.columns[k]] += row.A.entries[k] * row.multiplier;
  }
  return terms;
}

Expr System::by_symbolic_system(Expr symbol) {
  if (!symbolic_) symbolic_ = std::make_unique<System>(model, Resolution{});
  return kinematics.resolve(symbolic_->kinematics.resolve(symbol));
}

Expr System::operation(Expr symbol) {
  const auto& [kind, f, g, order] = model.operations[symbol.symbol().tag.index];
  if (kind == model::Operation::Kind::slack) return resolution.released ? kinematics.resolve(f) : 0;
  if (kind == model::Operation::Kind::poisson)
    return poisson_bracket(*this, kinematics.resolve(f), kinematics.resolve(g));
  if (resolution.purpose == Purpose::computing && g.reads(tiers(Tier::parameter))) return by_symbolic_system(symbol);
  return Taylor({g}).polynomial(showing(g, kinematics.resolve(f)), order);
}

Expr System::total(Expr symbol) {
  const auto [role, index, part] = symbol.symbol().tag;
  if (role_of(symbol) == Role::partial) return by_symbolic_system(symbol);  // it is by a parameter
  if (role_of(symbol) == Role::operation) return operation(symbol);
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
  switch (static_cast<Total>(index)) {
    case Total::kinetic: return kinetic_energy() + rate_potential;
    case Total::potential: return potential_energy() + rate_potential;
    case Total::energy: return kinematics.resolve(energy());
    case Total::lagrangian:
      if (!model.birkhoff) return lagrangian();
      return kinematics.resolve(dot(model.birkhoff->R, each([](Expr a) { return prime(a); }, model.birkhoff->a)) -
                                model.birkhoff->B);
    case Total::momentum: return momentum()[part];
    case Total::com:
      for (const MassElement& element : elements) mass += element.mass;
      if (mass.is_zero()) throw Error("the system has no mass, and so no centre of mass", "add a particle or a body");
      return first_moment()[part] / mass;
    default: return angular_momentum()[part];
  }
}

Exprs generalized(const model::Load& load, const Exprs& velocities) {
  return weighted_gradient(load.flows, load.efforts, velocities);
}

}  // namespace appell::mechanics
