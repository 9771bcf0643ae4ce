#include "mechanics/mass.h"

#include <fmt/core.h>

#include "mechanics/flexible.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

Exprs joined(const Vec3& a, const Vec3& b) { return {a[0], a[1], a[2], b[0], b[1], b[2]}; }

MassElement rigid_element(const model::Body& body, const model::Model& model, Kinematics& kinematics, Purpose purpose) {
  const model::Frame& frame = model.frames[body.frame];
  const auto fixed = [&](const char* what) {
    return [&, what](Expr e) {
      return kinematics.resolve(e, 0, frame.span, fmt::format("the {} of '{}'", what, frame.name));
    };
  };
  constexpr Tiers varying = tiers(Tier::time, Tier::position, Tier::state);
  const Expr m = kinematics.resolve(body.mass, varying, frame.span, fmt::format("the mass of '{}'", frame.name));
  if (m.reads(varying) && !body.has_exhaust) {
    throw model.sources.error(frame.span,
                              fmt::format("the mass of '{}' may not read {} without an 'exhaust'", frame.name,
                                          symbols_of(m, varying)[0].symbol().text()),
                              "make it a particle with the key exhaust = u, where u is the velocity of the leaving or "
                              "arriving matter relative to it");
  }
  const Vec3 c = each(fixed("centre of mass"), body.com);
  const Mat3 I = each(fixed("inertia"), body.inertia);
  const Pose& pose = kinematics.pose(body.frame);
  const bool is_central =
      purpose == Purpose::computing && !is_zero(c) && (!is_zero(pose.shift) || kinematics.is_released());
  const int link = is_central ? kinematics.link_at(pose, c) : pose.link;
  const auto [v, w] = kinematics.links()[link].velocity;

  MassElement element{frame.name, body.frame, joined(v, w), {}, {}, m, {}, c, I * w, {}};
  if (is_central) element.central_link = link;
  const Vec3 moment = is_central ? Vec3{} : m * c;
  const Mat3 about_origin = I - skew(moment) * skew(c), coupling = skew(moment);
  for (int i = 0; i < 3; ++i) element.M.push_back(joined(m * identity()[i], -coupling[i]));
  for (int i = 0; i < 3; ++i) element.M.push_back(joined(coupling[i], about_origin[i]));
  element.b =
      joined(m * cross(w, v) + cross(w, cross(w, moment)), cross(w, about_origin * w) + cross(moment, cross(w, v)));

  const Vec3 p_WC = pose.point(c), v_WC = kinematics.rates(p_WC);
  element.T = m * dot(v_WC, v_WC) / 2 + dot(w, element.spin) / 2;
  // The second moments Σ m ρρᵀ about the centre weigh the axes.
  const Mat3 second = ((I[0][0] + I[1][1] + I[2][2]) / 2) * identity() - I;
  Distribution distribution{{p_WC}, {{m, 0, 0, 0}}, nullptr};
  for (int i = 0; i < 3; ++i) {
    distribution.points.push_back(column(pose.R_WF, i));
    distribution.weights.push_back({0, second[i][0], second[i][1], second[i][2]});
  }
  element.distribution = distribution;
  return element;
}

MassElement continuum_element(const model::Continuum& given, const model::Model& model, Kinematics& kinematics,
                              Purpose purpose) {
  const auto fixed = [&](Expr e) {
    return kinematics.resolve(e, 0, given.span, fmt::format("the mass of '{}'", given.name));
  };
  if (kinematics.resolve(given.to - given.from).reads(tiers(Tier::time, Tier::position))) {
    throw model.sources.error(
        given.span, fmt::format("the ends of '{}' move, and mass may not vary", given.name),
        "let the variable count along the material, between fixed ends, and put the motion in 'at'");
  }
  const Expr density = fixed(given.density);
  const auto total = [=, s = given.over, from = fixed(given.from), to = fixed(given.to)](Expr f) {
    return integrate(s, from, to, density * f, purpose);
  };
  const Vec3 rho = each(
      [&](Expr e) {
        return kinematics.resolve(e, tiers(Tier::time, Tier::position), given.span,
                                  fmt::format("the position of '{}'", given.name));
      },
      given.at);
  const Pose& pose = kinematics.pose(given.parent);
  const auto [v, w] = kinematics.links()[pose.link].velocity;

  // A point's velocity is J w, and its acceleration J w' + bias, in the frame's axes.
  const Vec3 drift = kinematics.rates(rho), velocity = v + cross(w, rho) + drift;
  const Vec3 bias =
      cross(w, velocity) + cross(w, drift) + each(zeroing(kinematics.rates(model.velocities)), kinematics.rates(drift));
  MassElement element{given.name, given.parent, joined(v, w), {}, {}, total(1), {}, {}, {}, {}};
  std::vector<Vec3> J;
  for (const Vec3& axis : identity()) J.push_back(axis);
  for (const Vec3& axis : identity()) J.push_back(cross(axis, rho));
  for (const Expr own : symbols_of(drift, tiers(Tier::velocity))) {
    element.w.push_back(own);
    J.push_back(each(Derivative(own), drift));
  }
  for (const Vec3& row : J) {
    element.b.push_back(total(dot(row, bias)));
    element.M.emplace_back();
    for (const Vec3& other : J) element.M.back().push_back(total(dot(row, other)));
  }
  element.com = each([&](Expr e) { return ratio(total(e), element.mass); }, rho);
  element.spin = each(total, cross(rho - element.com, cross(w, rho) + drift));

  const Vec3 r = pose.p_WF + pose.R_WF * rho, r_rate = kinematics.rates(r);
  element.T = total(dot(r_rate, r_rate)) / 2;
  element.distribution = Distribution{{r}, {{1}}, total};
  return element;
}

/// The velocities of the coordinates and attitudes that an expression reads in any way, as declared.
Exprs velocities_in(Expr e, const model::Model& model) {
  std::set<Expr> found;
  for (const Expr symbol : symbols_of(e, tiers(Tier::position, Tier::velocity))) {
    if (model::role_of(symbol) == model::Role::coordinate) {
      found.insert(symbol.symbol().primes == 0 ? prime(symbol) : symbol);
    } else {
      const Vec3& w = model.attitudes[symbol.symbol().tag.index].w;
      found.insert(w.begin(), w.end());
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace

MassElement energy_element(std::string name, Expr T, const model::Model& model, Kinematics& kinematics) {
  MassElement element;
  element.name = std::move(name);
  element.T = T;
  element.w = element.b = Exprs(MassElement::rigid);
  const Exprs read = velocities_in(element.T, model);
  const Exprs bias = each(zeroing(kinematics.rates(read)), kinematics.euler_operator(element.T, read));
  const Exprs momenta = gradient(element.T, read);
  Exprs own, own_momenta;
  for (int j = 0; j < isize(bias); ++j) {
    if (bias[j].is_zero() && momenta[j].is_zero()) continue;
    own.push_back(read[j]);
    own_momenta.push_back(momenta[j]);
    element.b.push_back(bias[j]);
  }
  append(element.w, own);
  element.M.assign(MassElement::rigid, Exprs(element.w.size()));
  for (const Exprs& row : jacobian(own_momenta, own)) append(element.M.emplace_back(MassElement::rigid), row);
  return element;
}

Expr Distribution::sum(const Operator& D, const Operator& E) const {
  Expr sum;
  for (int a = 0; a < isize(points); ++a) {
    for (int b = 0; b < isize(points); ++b) {
      if (weights[a][b].is_zero()) continue;
      if (const Vec3 left = each(D, points[a]); !is_zero(left)) sum += weights[a][b] * dot(left, each(E, points[b]));
    }
  }
  return total ? total(sum) : sum;
}

Exprs MassElement::resistance(const Exprs& w_rates) const {
  Exprs load = b;
  for (int i = 0; i < isize(load); ++i) load[i] += dot(M[i], w_rates);
  return load;
}

std::vector<MassElement> mass_elements(const model::Model& model, Kinematics& kinematics, Purpose purpose) {
  std::vector<MassElement> elements;
  elements.reserve(model.bodies.size() + model.continua.size() + model.kinetic.size());
  for (const model::Body& body : model.bodies) elements.push_back(rigid_element(body, model, kinematics, purpose));
  for (const model::Continuum& continuum : model.continua)
    elements.push_back(continuum_element(continuum, model, kinematics, purpose));
  for (const model::Flexible& body : model.flexibles) {
    if (!body.is_rod) elements.push_back(flexible_element(body, model.frames[body.frame], kinematics));
  }
  std::map<int, int> on_line;
  for (const model::Quantity& energy : model.kinetic) {
    const Expr T = kinematics.resolve(energy.values[0], tiers(Tier::time, Tier::position, Tier::velocity), energy.span,
                                      "a kinetic energy");
    elements.push_back(energy_element(fmt::format("kinetic_{}", energy.span.line), T, model, kinematics));
    if (const int count = ++on_line[energy.span.line]; count > 1) elements.back().name += fmt::format("[{}]", count);
  }
  return elements;
}

}  // namespace appell::mechanics
