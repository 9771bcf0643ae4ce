#include "language/robots.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "algebra/evaluate.h"
#include "language/elements.h"
#include "language/text.h"

namespace appell::language {
namespace {

using namespace algebra;
using urdf::Joint;
using Type = Joint::Type;

/// A character that no name may hold becomes `_`, and a leading digit gets one before it.
std::string as_name(const std::string& text) {
  std::string name;
  for (const char32_t c : to_utf32(normalized(text))) {
    const std::u32string twin = ascii_twin(c);  // the lexer reads a full-width letter as its twin
    const bool fits = !twin.empty() && std::all_of(twin.begin(), twin.end(), continues_name);
    if (name.empty() && fits && !starts_name(twin[0])) name += '_';
    for (const char32_t letter : fits ? twin : U"_") name += to_utf8(letter);
  }
  return name;
}

/// A turn about −z is one about z, so that it merges with its neighbours.
model::Rotation hinge(const Vec3& axis, Expr angle) {
  const Mat3 edges = identity();
  const bool backward = std::find(edges.begin(), edges.end(), -axis) != edges.end();
  return {backward ? model::turn_about(-axis, -angle) : model::turn_about(axis, angle)};
}

/// The x of the plane with this normal: y, z or x, for a normal nearest to x, y or z, projected into the plane.
Vec3 first_in_plane(const Vec3& normal) {
  int nearest = 2;
  for (int i = 0; i < 2; ++i) {
    if (std::abs(constant_value(normal[i])) > std::abs(constant_value(normal[nearest]))) nearest = i;
  }
  const int next = (nearest + 1) % 3;
  return (identity()[next] - normal[next] * normal) / sqrt(1 - normal[next] * normal[next]);
}

/// What a joint's name is followed by in each name that it declares.
struct Endings {
  std::vector<std::string> coordinates, inputs;
  bool attitude = false;
};

Endings endings_of(const Joint& joint) {
  if (joint.type == Type::fixed || joint.mimic) return {};
  if (joint.type == Type::planar) return {{"_x", "_y", "_angle"}, {"_x", "_y", "_angle"}};
  if (joint.type == Type::floating) return {{"_x", "_y", "_z"}, {}, true};
  if (joint.type == Type::spherical) return {{}, {"_x", "_y", "_z"}, true};
  return {{""}, {""}};
}

/// Adds the names that the joint would declare under this one, unless any of them is taken.
bool claim_names(const Joint& joint, const std::string& name, std::set<std::string>& taken) {
  const Endings endings = endings_of(joint);
  std::vector<std::string> names(endings.attitude ? 1 : 0, name);
  for (const std::string& ending : endings.coordinates) names.push_back(name + ending);
  for (const std::string& ending : endings.inputs) names.push_back(fmt::format("tau_{}{}", name, ending));
  if (std::any_of(names.begin(), names.end(), [&](const std::string& each) { return taken.contains(each); }))
    return false;
  taken.insert(names.begin(), names.end());
  return true;
}

class Builder {
 public:
  Builder(const urdf::Robot& robot, const Mounting& mounting, const Declare& declare, Scope& scope, model::Model& model)
      : robot_(robot), mounting_(mounting), declare_(declare), scope_(scope), model_(model) {
    base_.name = "base";
    base_.span = mounting_.span;
    base_.type = mounting_.free ? Type::floating : Type::fixed;
    base_.origin = {mounting_.base.at, mounting_.base.rotate};
  }

  void build(const text::Notify& notify) {
    const std::vector<std::string> joints = joint_names(notify);
    // Coordinates come first, since a leader may lie anywhere; inputs last, so that their settings may read the rest.
    freedoms_.reserve(robot_.size());
    for (int link = 0; link < isize(robot_); ++link)
      freedoms_.push_back(declare_freedoms(joint_of(link), joints[link]));
    const int first = isize(model_.frames);
    const std::vector<std::string> names = link_names(notify);
    std::map<std::string, int> frames;
    for (int link = 0; link < isize(robot_); ++link) {
      frames[names[link]] = first + link;
      const int parent = link == 0 ? mounting_.base.parent : first + robot_[link].parent;
      add_link(robot_[link], names[link], parent, move(joint_of(link), freedoms_[link]));
    }
    scope_.declare(mounting_.name, scope_.members().add_robot(std::move(frames)), mounting_.span);
    for (int link = 0; link < isize(robot_); ++link) add_inputs(joint_of(link), joints[link], freedoms_[link]);
  }

 private:
  struct Freedoms {
    Exprs coordinates;
    model::Rotation attitude;
  };

  [[nodiscard]] const Joint& joint_of(int link) const { return link == 0 ? base_ : robot_[link].joint; }

  /// A joint is numbered where the language, the robot or another joint has its name. Those whose names needed no
  /// change choose first.
  [[nodiscard]] std::vector<std::string> joint_names(const text::Notify& notify) const {
    std::set<std::string> taken = {"t", "pi", "system", "world", mounting_.name};
    std::vector<std::string> names(robot_.size());
    for (const bool changed : {false, true}) {
      for (int link = 0; link < isize(robot_); ++link) {
        const std::string given = mounting_.prefix + joint_of(link).name, plain = as_name(given);
        if (changed == (link > 0 && plain != given) && claim_names(joint_of(link), plain, taken)) names[link] = plain;
      }
    }
    std::map<std::string, int> uses;
    for (int link = 0; link < isize(robot_); ++link) {
      if (!names[link].empty()) continue;
      const Joint& joint = joint_of(link);
      const std::string plain = as_name(mounting_.prefix + joint.name);
      int& number = uses.try_emplace(plain, 1).first->second;
      while (names[link].empty() || !claim_names(joint, names[link], taken))
        names[link] = fmt::format("{}_{}", plain, ++number);
      notify(model_.sources.warning(
          joint.span,
          fmt::format("joint '{}' is named {}, since a name that it needs is taken", joint.name, names[link])));
    }
    return names;
  }

  Value declare(const std::string& word, const std::string& name, const Joint& joint) {
    if (scope_.has(name)) {
      throw model_.sources.error(joint.span,
                                 fmt::format("joint '{}' needs the name '{}', which is taken", joint.name, name),
                                 "rename the joint, or import the robot with a prefix, as in prefix = \"arm_\"");
    }
    return model_.sources.at(joint.span, [&] { return declare_(word, name, joint.span); });
  }

  Freedoms declare_freedoms(const Joint& joint, const std::string& name) {
    Freedoms freedoms;
    const Endings endings = endings_of(joint);
    for (const std::string& ending : endings.coordinates)
      freedoms.coordinates.push_back(std::get<Expr>(declare("coord", name + ending, joint)));
    if (endings.attitude) freedoms.attitude = std::get<Matrix>(declare("attitude", name, joint)).factors();
    return freedoms;
  }

  /// Of links whose names come out alike, one that needed no change keeps its own, and the others are numbered.
  [[nodiscard]] std::vector<std::string> link_names(const text::Notify& notify) const {
    std::vector<std::string> names;
    std::map<std::string, int> uses;
    for (const urdf::Link& link : robot_) {
      names.push_back(as_name(link.name));
      if (names.back() == link.name) uses[link.name] = 1;
    }
    for (int i = 0; i < isize(robot_); ++i) {
      const std::string plain = names[i];
      if (plain == robot_[i].name) continue;
      while (!uses.emplace(names[i], 1).second) names[i] = fmt::format("{}_{}", plain, ++uses[plain]);
      if (names[i] == plain) continue;
      notify(model_.sources.warning(robot_[i].span,
                                    fmt::format("link '{}' is named {}.{}, since another is {}.{}", robot_[i].name,
                                                mounting_.name, names[i], mounting_.name, plain)));
    }
    return names;
  }

  /// The link's pose in its parent. Adds the joint's damping.
  urdf::Pose move(const Joint& joint, const Freedoms& freedoms) {
    Exprs q = freedoms.coordinates;
    if (joint.mimic) {
      const Exprs& leader = freedoms_[joint.mimic->leader].coordinates;
      q = {joint.mimic->multiplier * (leader.empty() ? 0 : leader[0]) + joint.mimic->offset};
    }
    urdf::Pose step;
    if (joint.type == Type::revolute) step.rotate = hinge(joint.axis, q[0]);
    if (joint.type == Type::prismatic) step.at = q[0] * joint.axis;
    if (joint.type == Type::floating) step = {{q[0], q[1], q[2]}, freedoms.attitude};
    if (joint.type == Type::spherical) step.rotate = freedoms.attitude;
    if (joint.type == Type::planar) {
      const Vec3 x = first_in_plane(joint.axis);
      step = {q[0] * x + q[1] * cross(joint.axis, x), hinge(joint.axis, q[2])};
    }
    if (!joint.damping.is_zero()) {
      Expr squares;
      for (const Expr value : q) squares += pow(scope_.rate(value), 2);
      for (const model::Turn& turn : freedoms.attitude) squares += dot(turn.spin, turn.spin);
      model_.dissipations.push_back({"", joint.span, {joint.damping / 2 * squares}});
    }
    return {joint.origin.at + model::matrix_of(joint.origin.rotate) * step.at,
            model::compose(joint.origin.rotate, step.rotate)};
  }

  void add_link(const urdf::Link& link, const std::string& name, int parent, urdf::Pose pose) {
    const int frame = isize(model_.frames);
    model_.frames.push_back({mounting_.name + "." + name, link.span, parent, pose.at, std::move(pose.rotate)});
    model_.bodies.emplace_back(link.body).frame = frame;
    for (const model::Shape& shape : link.shapes) model_.shapes.emplace_back(shape).frame = frame;
  }

  /// A spherical joint's torques are about the axes of its child.
  void add_inputs(const Joint& joint, const std::string& name, const Freedoms& freedoms) {
    const std::vector<std::string> endings = endings_of(joint).inputs;
    for (int i = 0; i < isize(endings); ++i) {
      const Expr tau = std::get<Expr>(declare("input", "tau_" + name + endings[i], joint));
      const Expr rate = joint.type == Type::spherical ? freedoms.attitude[0].spin[i] : prime(freedoms.coordinates[i]);
      model_.loads.push_back({joint.span, {tau}, {rate}});
    }
  }

  const urdf::Robot& robot_;
  const Mounting& mounting_;
  const Declare& declare_;
  Scope& scope_;
  model::Model& model_;
  Joint base_;                      // of the root link
  std::vector<Freedoms> freedoms_;  // of each link's joint
};

bool is_free(const Keys& keys, const text::Sources& sources) {
  if (!keys.has("base")) return false;
  const Syntax& base = keys.syntax("base");
  if (!base.args.empty() || (base.text != "fixed" && base.text != "free")) {
    throw sources.error(base.span, "a base is fixed or free",
                        "write base = fixed or base = free; to mount the robot on a frame, give its 'parent'");
  }
  for (const char* key : {"parent", "at", "rotate"}) {
    if (base.text == "fixed" || !keys.has(key)) continue;
    throw sources.error(keys.syntax(key).span, fmt::format("a free base has no '{}'", key),
                        "place it by its initial values, as in: initial base_z = 1, base = rotz(0.3)");
  }
  return base.text == "free";
}

/// One "name", or a list of them.
std::vector<std::string> ignored_closures(const Keys& keys, Scope& scope) {
  if (!keys.has("ignore")) return {};
  const Syntax& given = keys.syntax("ignore");
  if (given.kind != Syntax::Kind::list) return {keys.text("ignore")};
  std::vector<std::string> names;
  names.reserve(given.args.size());
  for (const Syntax& name : given.args) names.push_back(scope.text(name, "the name of a loop closure"));
  return names;
}

}  // namespace

void add_robot(const urdf::Robot& robot, const Mounting& mounting, const Declare& declare, Scope& scope,
               model::Model& model, const text::Notify& notify) {
  Builder(robot, mounting, declare, scope, model).build(notify);
}

void read_import(const Statement& statement, const Declare& declare, Scope& scope, model::Model& model,
                 const text::Notify& notify) {
  const Keys keys(statement, {"file", "base", "prefix", "ignore", "parent", "at", "rotate"}, scope, model);
  const Syntax& named = statement.name.value();
  const Mounting mounting{scope.full_name(named), keys.has("prefix") ? keys.text("prefix") : "", named.span,
                          is_free(keys, model.sources), read_frame(keys, "", statement.span)};
  text::DataFile file = scope.file(keys.syntax("file"), {"", "a URDF", max_urdf_bytes});
  const urdf::Robot robot = urdf::read(std::move(file), model, notify, ignored_closures(keys, scope));
  add_robot(robot, mounting, declare, scope, model, notify);
}

}  // namespace appell::language
