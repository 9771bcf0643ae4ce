#include "language/members.h"

#include <fmt/core.h>

#include <algorithm>

#include "algebra/traverse.h"

namespace appell::language {
namespace {

using namespace algebra;
using model::Role;
using Words = std::vector<std::string>;

const Words vector_members = {"x", "y", "z"};
const Words attitude_members = {"q0", "q1", "q2", "q3", "w1", "w2", "w3"};
const Words frame_members = {"origin",          "x",    "y",      "z",        "R",
                             "omega",           "com",  "point",  "velocity", "reaction",
                             "reaction_torque", "mass", "inertia"};
const Words system_members = {"kinetic", "potential", "energy", "lagrangian", "com", "momentum", "angular_momentum"};

int place_in(const Words& names, const std::string& name) {
  const auto found = std::find(names.begin(), names.end(), name);
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

[[noreturn]] void no_member(const Value& owner, const std::string& member, const Words& known) {
  const std::string cure = known.empty() ? "remove it" : "its members are " + text::listed(known);
  throw Error(fmt::format("{} has no member '{}'", describe(owner), member), text::suggestion(member, known, cure));
}

}  // namespace

const Words& frame_member_names() { return frame_members; }

Expr Members::waiting(Role role, int index, int part, const std::string& name) {
  Expr& symbol = waiting_[{role, index, part}];
  if (symbol.is_zero()) symbol = make_symbol(name, Tier::waiting, role, index, part);
  return symbol;
}

Vec3 Members::waiting_vector(Role role, int frame, const std::string& member, int first) {
  Vec3 vector;
  for (int i = 0; i < 3 && frame != 0; ++i) {
    vector[i] = waiting(role, frame, first + i, model_.frames[frame].name + "." + member);
  }
  return vector;
}

Mat3 Members::axes(int frame) {
  if (frame == 0) return identity();
  return {waiting_vector(Role::axes, frame, "R", 0), waiting_vector(Role::axes, frame, "R", 3),
          waiting_vector(Role::axes, frame, "R", 6)};
}

Vec3 Members::velocity(int frame) {
  return frame == 0 ? Vec3{} : each([](Expr e) { return prime(e); }, origin(frame));
}

Vec3 Members::com(int frame) {
  for (const model::Flexible& body : model_.flexibles) {
    if (body.frame == frame) return origin(frame) + axes(frame) * body.points[0].position;
  }
  const auto body =
      std::find_if(model_.bodies.rbegin(), model_.bodies.rend(), [&](const auto& b) { return b.frame == frame; });
  return body == model_.bodies.rend() ? origin(frame) : origin(frame) + axes(frame) * body->com;
}

std::optional<Value> Members::of_frame(int frame, const std::string& member) {
  if (member == "origin") return origin(frame);
  if (member == "omega") return omega(frame);
  if (member == "com") return com(frame);
  if (member == "mass" || member == "inertia") {
    const auto body = std::ranges::find(model_.bodies, frame, &model::Body::frame);
    if (body == model_.bodies.end())
      throw Error(fmt::format("'{}' is a bare frame, and has no {}", model_.frames[frame].name, member),
                  "name a particle or a body");
    return member == "mass" ? Value(body->mass) : Matrix::of(body->inertia);
  }
  if (member == "R") return Matrix::of({model::known_turn(axes(frame), transpose(axes(frame)) * omega(frame))});
  if (const int axis = place_in(vector_members, member); axis >= 0) return column(axes(frame), axis);
  if (member == "point" || member == "velocity") {
    throw Error(fmt::format("'{}' needs a point", member), fmt::format("write .{}([x, y, z])", member));
  }
  if (member != "reaction" && member != "reaction_torque") return std::nullopt;
  if (frame == 0) throw Error("the world has no joint, and so no reaction", "take that of a frame fixed to it");
  return waiting_vector(Role::reaction, frame, member, member == "reaction" ? 0 : 3);
}

std::optional<Value> Members::of_system(const std::string& member) {
  const int total = place_in(system_members, member);
  if (total < 0) return std::nullopt;
  const auto part = [&](int i) { return waiting(Role::total, total, i, "system." + member); };
  if (static_cast<model::Total>(total) < model::Total::com) return part(0);
  return Vec3{part(0), part(1), part(2)};
}

Reference Members::add_group(Reference::Kind kind, std::map<std::string, Value> members) {
  groups_.push_back(std::move(members));
  return {kind, isize(groups_) - 1};
}

Value Members::of_group(const Reference& group, const std::string& name) const {
  const std::map<std::string, Value>& members = groups_[group.index];
  if (const auto found = members.find(name); found != members.end()) return found->second;
  Words known;
  for (const auto& [other, value] : members) known.push_back(other);
  no_member(group, name, known);
}

Value Members::get(const Value& owner, const std::string& member) {
  if (const auto* vector = std::get_if<Vec3>(&owner)) {
    if (const int axis = place_in(vector_members, member); axis >= 0) return Value((*vector)[axis]).with(owner.measure);
    no_member(owner, member, vector_members);
  }
  if (const auto* matrix = std::get_if<Matrix>(&owner); matrix != nullptr && matrix->attitude >= 0) {
    const model::Attitude& attitude = model_.attitudes[matrix->attitude];
    if (const int i = place_in(attitude_members, member); i >= 0) return i < 4 ? attitude.q[i] : attitude.w[i - 4];
    no_member(owner, member, attitude_members);
  }
  const auto* thing = std::get_if<Reference>(&owner);
  if (thing != nullptr && (thing->kind == Reference::Kind::robot || thing->kind == Reference::Kind::contact))
    return of_group(*thing, member);
  if (thing == nullptr || thing->kind > Reference::Kind::system) no_member(owner, member, {});
  if (thing->kind == Reference::Kind::constraint) {
    if (member != "multiplier") no_member(owner, member, {"multiplier"});
    const Exprs& lambda = model_.constraints[thing->index].multipliers;
    return lambda.size() == 1 ? Value(lambda[0]) : Value(Vec3{lambda[0], lambda[1], lambda[2]});
  }
  const bool frame = thing->kind == Reference::Kind::frame;
  if (const std::optional<Value> value = frame ? of_frame(thing->index, member) : of_system(member)) return *value;
  no_member(owner, member, frame ? frame_members : system_members);
}

Value Members::call(const Value& owner, const std::string& method, const std::vector<Value>& args) {
  if (method != "point" && method != "velocity") {
    get(owner, method);
    throw Error(fmt::format("'{}' is not a function", method), "leave out the brackets, or write * before them");
  }
  const int frame = as_frame(owner, fmt::format("what has a '{}'", method));
  if (args.size() != 1)
    throw Error(fmt::format("'{}' takes one vector", method), fmt::format("write .{}([x, y, z])", method));
  const Vec3 p = measuring(si::length, as_vector)(args[0], "the point");
  if (method == "point") return origin(frame) + axes(frame) * p;
  return velocity(frame) + cross(omega(frame), p - origin(frame));
}

}  // namespace appell::language
