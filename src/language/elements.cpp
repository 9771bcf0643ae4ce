#include "language/elements.h"

#include <fmt/core.h>

#include <algorithm>

#include "language/contacts.h"
#include "language/shapes.h"

namespace appell::language {
namespace {

using namespace algebra;
using model::Model;

void add_continuum(const Statement& statement, const std::string& name, Scope& scope, Model& model) {
  const Keys keys(statement, {"over", "from", "to", "density", "parent", "at"}, scope, model);
  model::Continuum continuum{name,
                             statement.span,
                             keys.get_or_zero("parent", as_frame),
                             {},
                             keys.get("from", as_scalar),
                             keys.get("to", as_scalar),
                             {},
                             {}};
  continuum.over = scope.bind(keys.syntax("over"), [&] {
    continuum.density = keys.get("density", as_scalar);
    continuum.at = keys.get("at", as_vector);
  });
  model.continua.push_back(continuum);
}

/// Adds a force at a point, and a torque, on a frame: as a load on its origin's velocity and on its turning.
void add_wrench(model::Load& load, int frame, const Vec3& force, const Vec3& point, const Vec3& torque,
                Members& members) {
  append(load.efforts, force);
  append(load.flows, members.velocity(frame));
  append(load.efforts, torque + cross(point - members.origin(frame), force));
  append(load.flows, members.omega(frame));
}

/// 1 where x is 0, and else 0. It is no switch, and its derivatives and its printed form are 0.
Expr where_zero(Expr x) { return 1 - ratio(x, x); }

void add_spring(const Statement& statement, Scope& scope, Model& model) {
  const Keys keys(statement, {"from", "to", "stiffness", "damping", "length"}, scope, model);
  const model::Spring ends{keys.get("from", as_frame), keys.get("to", as_frame), keys.has("stiffness"),
                           keys.has("damping")};
  model.springs.push_back(ends);
  const Vec3 d = scope.members().origin(ends.to) - scope.members().origin(ends.from);
  const Expr length = keys.get_or_zero("length", as_scalar);
  model.potentials.push_back(
      {"", statement.span, {keys.get_or_zero("stiffness", as_scalar) * pow(norm(d) - length, 2) / 2}});
  if (!keys.has("damping")) return;
  // Where the ends meet they part along their relative velocity, so in the limit all of it is the rate of stretching.
  // A spring with a free length has no force there, and needs no limit.
  const Vec3 v = each([&](Expr e) { return scope.rate(e); }, d);
  const Expr squared_rate =
      ratio(pow(dot(d, v), 2), dot(d, d)) + where_zero(length) * where_zero(dot(d, d)) * dot(v, v);
  model.dissipations.push_back({"", statement.span, {keys.get("damping", as_scalar) * squared_rate / 2}});
}

/// The coordinate of a joint that closes a loop is a formula in frames.
model::Load generalized_force(const Statement& statement, const Value& coordinate, const Keys& keys, Scope& scope) {
  const Expr on = std::get<Expr>(coordinate);
  const bool is_plain =
      on.op() == Op::symbol && model::role_of(on) == model::Role::coordinate && on.symbol().primes == 0;
  if (!is_plain && (on.op() == Op::symbol || !on.reads(tiers(Tier::waiting)))) {
    throw Error("'on' must be a frame or a coordinate", "name one, as in force(on = x, value = F)");
  }
  if (keys.has("at") || keys.has("against")) {
    throw Error("a force on a coordinate has no 'at' and no 'against'", "remove the key, or put the force on a body");
  }
  const Expr value = keys.get("value", [&](const Value& given, const std::string& what) {
    const bool is_impulse = statement.word == "impulse";
    require_generalized_force(is_impulse ? product_of(given.measure, expecting(si::time), -1) : given.measure,
                              coordinate.measure);
    return as_scalar(given, what);
  });
  return {statement.span, {value}, {scope.rate(on)}};
}

/// A torque has no site to find.
model::Load force_or_torque(const Statement& statement, const Keys& keys, Scope& scope, const FindSite& find_site) {
  const bool is_force = find_site != nullptr;
  if (const Value on = scope.evaluate(keys.syntax("on")); is_force && std::holds_alternative<Expr>(on)) {
    return generalized_force(statement, on, keys, scope);
  }
  const int frame = keys.get("on", as_frame);
  const Vec3 point = keys.has("at") ? keys.get("at", as_vector) : scope.members().com(frame);
  const Vec3 value = keys.get("value", [&](const Value& given, const std::string& what) {
    if (is_force)
      require_fit(given.measure, expecting(times(si::force, si::time, statement.word == "impulse" ? 1 : 0)), what);
    return !is_force && std::holds_alternative<Expr>(given) ? Vec3{0, 0, std::get<Expr>(given)}
                                                            : as_vector(given, what);
  });
  const Vec3 force = is_force ? value : Vec3{}, torque = is_force ? Vec3{} : value;
  model::Load load{statement.span, {}, {}};
  Site on{frame, point}, against{keys.get_or_zero("against", as_frame), point};
  if (is_force) std::tie(on, against) = std::pair{find_site(on, force), find_site(against, -force)};
  const Vec3& shared = on.point == point ? against.point : on.point;  // so that the pair has no moment
  add_wrench(load, on.frame, force, shared, torque, scope.members());
  if (keys.has("against")) add_wrench(load, against.frame, -force, shared, -torque, scope.members());
  return load;
}

void declare_load(const Statement& statement, Scope& scope) {
  if (statement.name)
    scope.declare(scope.full_name(*statement.name), Reference{Reference::Kind::load, 0}, statement.name->span);
}

/// `add_mass` adds whatever rides on the frame, from the further keys.
void add_frame(const Statement& statement, const std::vector<std::string>& further, Scope& scope, Model& model,
               const std::function<void(const Keys&, const std::string& name)>& add_mass) {
  const Syntax& named = statement.name.value();
  const std::string name = scope.full_name(named);
  std::vector<std::string> known = {"parent", "at", "rotate"};
  append(known, further);
  const Keys keys(statement, known, scope, model);
  model::Frame frame = read_frame(keys, name, statement.span);
  add_mass(keys, name);
  scope.declare(name, Reference{Reference::Kind::frame, isize(model.frames)}, named.span);
  model.frames.push_back(std::move(frame));
}

}  // namespace

model::Frame read_frame(const Keys& keys, const std::string& name, text::Span span) {
  model::Frame frame{name, span, keys.get_or_zero("parent", as_frame), keys.get_or_zero("at", as_vector), {}};
  if (keys.has("rotate")) frame.rotate = keys.get("rotate", as_matrix).factors();
  return frame;
}

void read_plain_frame(const Statement& statement, Scope& scope, Model& model) {
  add_frame(statement, {}, scope, model, [](const Keys&, const std::string&) {});
}

void read_particle(const Statement& statement, Scope& scope, Model& model) {
  std::optional<Vec3> thrust;
  add_frame(statement, {"mass", "exhaust"}, scope, model, [&](const Keys& keys, const std::string& name) {
    const Expr mass = keys.get("mass", as_scalar);
    model.bodies.push_back({isize(model.frames), mass, {}, {}, keys.has("exhaust")});
    if (!keys.has("exhaust")) return;
    thrust = scope.rate(mass) * keys.get("exhaust", as_vector);
    model.limits.push_back({statement.span, mass + real(std::numeric_limits<double>::min()),
                            fmt::format("the mass of '{}' falls below 0", name),
                            "end the run sooner, or let the mass stop falling, as with max(m0 - mu*t, m1)"});
  });
  if (!thrust) return;
  const Vec3 velocity = scope.members().velocity(isize(model.frames) - 1);
  model.loads.push_back({statement.span, {thrust->begin(), thrust->end()}, {velocity.begin(), velocity.end()}});
}

void read_body(const Statement& statement, Scope& scope, Model& model, const text::Notify& notify) {
  add_frame(statement, mass_keys(), scope, model, [&](const Keys& keys, const std::string& name) {
    add_body(keys, name, statement.span, scope, model, notify);
  });
}

void read_continuum(const Statement& statement, Scope& scope, Model& model) {
  const Syntax& named = statement.name.value();
  const std::string name = scope.full_name(named);
  add_continuum(statement, name, scope, model);
  scope.declare(name, Reference{Reference::Kind::continuum, 0}, named.span);
}

void read_force(const Statement& statement, Scope& scope, Model& model, const FindSite& find_site) {
  const Keys keys(statement, {"on", "value", "against", "at"}, scope, model);
  model.loads.push_back(force_or_torque(statement, keys, scope, find_site));
  declare_load(statement, scope);
}

void read_impulse(const Statement& statement, Scope& scope, Model& model, const FindSite& find_site) {
  const Keys keys(statement, {"on", "value", "against", "at", "time"}, scope, model);
  model.blows.push_back({force_or_torque(statement, keys, scope, find_site), keys.get_or_zero("time", as_scalar)});
  declare_load(statement, scope);
}

void read_torque(const Statement& statement, Scope& scope, Model& model) {
  const Keys keys(statement, {"on", "value", "against"}, scope, model);
  model.loads.push_back(force_or_torque(statement, keys, scope, nullptr));
  declare_load(statement, scope);
}

void read_spring(const Statement& statement, Scope& scope, Model& model) {
  add_spring(statement, scope, model);
  declare_load(statement, scope);
}

void read_servo(const Statement& statement, Scope& scope, Model& model) {
  const Keys keys(statement, {"hold", "by", "erugin"}, scope, model);
  const model::Servo servo{statement.name ? scope.full_name(*statement.name) : "", statement.span,
                           keys.get("hold", as_scalar), keys.get("by", as_scalar),
                           keys.has("erugin") ? std::optional(keys.get("erugin", as_scalar)) : std::nullopt};
  const text::Span by = keys.syntax("by").span;
  if (servo.by.op() != Op::symbol || model::role_of(servo.by) != model::Role::input) {
    throw model.sources.error(by, "'by' must be an input",
                              "declare one, as in 'input F', and let a load or an ode read it");
  }
  for (const auto& [key, value] : {std::pair("hold", servo.hold), std::pair("erugin", servo.erugin.value_or(0))}) {
    const Exprs inputs = symbols_of(value, tiers(Tier::input));
    if (inputs.empty()) continue;
    throw model.sources.error(
        keys.syntax(key).span, fmt::format("'{}' may not read the input {}", key, inputs[0].symbol().name),
        "only loads, odes and outputs may read an input: write a programme with 'let' or 'param'");
  }
  for (const model::Servo& other : model.servos) {
    if (other.by != servo.by) continue;
    throw model.sources.error(
        by, fmt::format("the input '{}' serves the servo on line {} already", servo.by.symbol().name, other.span.line),
        "give each servo an input of its own");
  }
  if (statement.name) scope.declare(servo.name, Reference{Reference::Kind::servo, 0}, statement.name->span);
  model.servos.push_back(servo);
}

void read_constraint(const Statement& statement, Scope& scope, Model& model) {
  const Item& equation = statement.items.back();
  const Statement head{
      statement.kind, statement.word, statement.span, {}, {statement.items.begin(), statement.items.end() - 1}, {}};
  const Keys keys(head, {"active"}, scope, model);
  const Value left = scope.evaluate(equation.target), right = scope.evaluate(equation.value.value());
  model::Constraint constraint;
  constraint.span = statement.span;
  constraint.values = as_components(zip_entries(left, right, std::minus<>(), "equate"), "a constraint");
  int rows = model.constraints.empty() ? 0 : model.constraints.back().multipliers.back().symbol().tag.index;
  while (constraint.multipliers.size() < constraint.values.size()) {
    ++rows;
    constraint.multipliers.push_back(
        make_symbol(fmt::format("lambda[{}]", rows), Tier::multiplier, model::Role::other, rows));
  }
  if (statement.name) {
    constraint.name = scope.full_name(*statement.name);
    scope.declare(constraint.name, Reference{Reference::Kind::constraint, isize(model.constraints)},
                  statement.name->span);
  }
  constraint.is_active = keys.flag("active");
  model.constraints.push_back(std::move(constraint));
  if (!model.constraints.back().is_active) tie_of(model, isize(model.constraints) - 1);
}

}  // namespace appell::language
