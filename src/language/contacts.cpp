#include "language/contacts.h"

#include <fmt/core.h>

#include "language/collisions.h"
#include "language/elements.h"

namespace appell::language {
namespace {

using namespace algebra;
using model::Contact;

Value scalar_or_vector(const Exprs& parts) {
  return parts.size() == 1 ? Value(parts[0]) : Value(Vec3{parts[0], parts[1], parts[2]});
}

Contact contact_of(const Statement& statement, Contact::Kind kind, Scope& scope) {
  return {statement.name ? scope.full_name(*statement.name) : "", statement.span, kind};
}

void declare_contact(const Statement& statement, std::map<std::string, Value> members, Scope& scope) {
  if (!statement.name) return;
  scope.declare(scope.full_name(*statement.name),
                scope.members().add_group(Reference::Kind::contact, std::move(members)), statement.name->span);
}

void read_laws(const Keys& keys, Contact& contact) {
  contact.friction = keys.get_or_zero("friction", as_scalar);
  contact.static_friction = keys.has("static") ? keys.get("static", as_scalar) : contact.friction;
  contact.restitution = keys.get_or_zero("restitution", as_scalar);
  if (!keys.has("stiffness")) {
    if (keys.has("exponent") || keys.has("damping"))
      throw Error("'exponent' and 'damping' belong to a compliant contact", "give it a 'stiffness', or remove them");
    return;
  }
  if (!contact.restitution.is_zero())
    throw Error("a contact with a 'stiffness' has no 'restitution'", "let its 'damping' take the energy of a bounce");
  contact.kind = Contact::Kind::compliant;
  contact.stiffness = keys.get("stiffness", as_scalar);
  contact.exponent = keys.has("exponent") ? keys.get("exponent", as_scalar) : 1;
  contact.damping = keys.get_or_zero("damping", as_scalar);
}

std::map<std::string, Value> read_by_formula(const Keys& keys, Contact& contact) {
  const Expr gap = keys.get("gap", as_scalar);
  const bool is_rough = !contact.static_friction.is_zero() || !contact.friction.is_zero();
  if (!keys.has("slip") && (keys.has("friction") || keys.has("static")) && is_rough) {
    throw Error("this contact has friction, and no 'slip' for it to oppose",
                "add the sliding velocity, as in slip = x' + r*phi'");
  }
  const Exprs slip = keys.get_or_zero("slip", as_components);
  const Contact::Point& point = add_point(contact, gap, is_rough ? slip : Exprs());
  const Exprs friction = is_rough ? point.friction : Exprs(std::max<std::size_t>(slip.size(), 1));
  return {{"normal", point.normal}, {"friction", scalar_or_vector(friction)}, {"state", point.state}, {"gap", gap}};
}

std::map<std::string, Value> read_by_shape(const Keys& keys, Contact& contact, Scope& scope, model::Model& model) {
  if (keys.has("gap") || keys.has("slip"))
    throw Error("a contact between shapes takes its 'gap' and its 'slip' from them", "remove the keys of one kind");
  const int on = keys.get("on", as_frame);
  add_touching_points(contact, on, hulls_of(on, contact, model), keys.get("against", as_frame), scope.members(), model);
  Vec3 force;
  Expr normal, gap = contact.points[0].gap, state = contact.points[0].state;
  for (const Contact::Point& point : contact.points) {
    force = force + point.arrow.value()[1];
    normal += point.normal;
    if (point.gap != gap) gap = make(Op::min, {gap, point.gap});
    if (point.state != state) state = make(Op::max, {state, point.state});
  }
  return {{"force", force}, {"normal", normal}, {"gap", gap}, {"state", state}};
}

}  // namespace

Contact::Point& add_point(Contact& contact, Expr gap, const Exprs& slip, const std::string& index) {
  const std::string owner = contact.name.empty() ? fmt::format("line{}", contact.span.line) : contact.name;
  const auto symbol = [&](const char* member, const std::string& part = "") {
    return make_symbol(fmt::format("{}.{}{}{}", owner, member, index, part), Tier::multiplier, model::Role::contact);
  };
  Contact::Point point{gap, contact.kind == Contact::Kind::dry ? 0 : symbol("normal"), symbol("state"), slip, {}};
  for (std::size_t k = 0; k < slip.size(); ++k)
    point.friction.push_back(symbol("friction", slip.size() == 1 ? "" : std::string{'.', "xyz"[k]}));
  return contact.points.emplace_back(std::move(point));
}

int add_contact(model::Model& model, Contact contact) {
  const auto bound = [&](const char* key, Expr value, Expr margin, bool strict, const char* cure) {
    if (!margin.is_literal() || margin.literal() < 0 || (strict && margin.is_zero()))
      model.bounds.push_back(
          {contact.span, fmt::format("the {} of {}", key, describe(contact)), value, margin, strict, cure});
  };
  const bool is_dry = contact.kind == Contact::Kind::dry;
  const Expr r = contact.restitution;
  bound("restitution", r, r * (1 - r), false, "give a number from 0, for no rebound, to 1, for no loss");
  bound(is_dry ? "'limit'" : "'friction'", contact.friction, contact.friction, false, "give 0 or more");
  bound("'static'", contact.static_friction, contact.static_friction - contact.friction, false,
        is_dry ? "breaking away takes at least the 'limit': give that or more, or leave it out"
               : "breaking away takes at least the 'friction': give that or more, or leave it out");
  if (contact.kind == Contact::Kind::compliant) {
    bound("'stiffness'", contact.stiffness, contact.stiffness, true, "give a number above 0");
    bound("'exponent'", contact.exponent, contact.exponent, true, "give a number above 0, such as 1 or Hertz's 1.5");
    bound("'damping'", contact.damping, contact.damping, false, "give 0 or more");
  }
  model.contacts.push_back(std::move(contact));
  return isize(model.contacts) - 1;
}

int tie_of(model::Model& model, int constraint) {
  model::Constraint& own = model.constraints[constraint];
  if (std::exchange(own.is_switched, true))
    return static_cast<int>(std::ranges::find(model.contacts, constraint, &Contact::constraint) -
                            model.contacts.begin());
  Contact tie{own.name, own.span, Contact::Kind::tie};
  tie.constraint = constraint;
  for (int i = 0; i < isize(own.values); ++i) add_point(tie, -own.values[i], {}).normal = own.multipliers[i];
  return add_contact(model, std::move(tie));
}

void read_plane(const Statement& statement, Scope& scope, model::Model& model) {
  const Keys keys(statement, {"parent", "at", "normal"}, scope, model);
  const std::string name = scope.full_name(statement.name.value());
  const Vec3 normal = keys.has("normal") ? keys.get("normal", as_vector) : identity()[2];
  if (is_zero(normal)) throw Error("this plane's 'normal' has no direction", "give a vector that is not 0");
  model.bounds.push_back({statement.span, "this plane's 'normal' has no direction", 0, dot(normal, normal), true,
                          "give a vector that is not 0", false});
  model.planes.push_back({isize(model.frames), normal / norm(normal)});
  model::Frame frame = read_frame(keys, name, statement.span);
  scope.declare(name, Reference{Reference::Kind::frame, isize(model.frames)}, statement.name->span);
  model.frames.push_back(std::move(frame));
}

void read_contact(const Statement& statement, Scope& scope, model::Model& model) {
  const Keys keys(
      statement,
      {"gap", "slip", "on", "against", "friction", "static", "restitution", "stiffness", "exponent", "damping"}, scope,
      model);
  Contact contact = contact_of(statement, Contact::Kind::rigid, scope);
  read_laws(keys, contact);
  const bool by_shape = keys.has("on") || keys.has("against");
  declare_contact(statement, by_shape ? read_by_shape(keys, contact, scope, model) : read_by_formula(keys, contact),
                  scope);
  add_contact(model, std::move(contact));
}

void read_friction(const Statement& statement, Scope& scope, model::Model& model) {
  const Keys keys(statement, {"on", "slip", "limit", "static"}, scope, model);
  if (keys.has("on") == keys.has("slip"))
    throw Error("a friction takes one of 'on' and 'slip'", "write on = x for a coordinate, or slip = a' - b'");
  Value slip = scope.evaluate(keys.syntax(keys.has("on") ? "on" : "slip"));
  const Measured way = keys.has("on") ? slip.measure : product_of(slip.measure, expecting(si::time));
  if (keys.has("on")) {
    const Exprs parts = as_components(slip, "'on'");
    if (std::ranges::any_of(parts, [](Expr e) { return e.reads(tiers(Tier::velocity)); }))
      throw Error("'on' takes a coordinate, and this is a rate", "write it as 'slip'");
    slip = scalar_or_vector(each([&](Expr e) { return scope.rate(e); }, parts));
  }
  const auto as_limit = [&](const Value& given, const std::string& what) {
    require_generalized_force(given.measure, way);
    return as_scalar(given, what);
  };
  Contact contact = contact_of(statement, Contact::Kind::dry, scope);
  contact.friction = keys.get("limit", as_limit);
  contact.static_friction = keys.has("static") ? keys.get("static", as_limit) : contact.friction;
  const Contact::Point& point = add_point(contact, 0, as_components(slip, "'slip'"));
  declare_contact(statement, {{"friction", scalar_or_vector(point.friction)}, {"state", point.state}}, scope);
  add_contact(model, std::move(contact));
}

}  // namespace appell::language
