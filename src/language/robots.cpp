#include "language/robots.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "algebra/evaluate.h"
#include "language/collisions.h"
#include "language/contacts.h"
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

/// The square of the angle by which an attitude has turned, the shorter way.
Expr squared_turn(const std::array<Expr, 4>& q) {
  const Expr limit = Expr(1) / 2000;  // below it the series is exact to rounding, and has derivatives at 0
  const Expr s = q[1] * q[1] + q[2] * q[2] + q[3] * q[3];  // sin² of half the angle
  const Expr series = s * (1 + s * (Expr(1) / 3 + s * (Expr(8) / 45 + s * (Expr(4) / 35 + s * (Expr(128) / 1575)))));
  return 4 * if_less(s, limit, series, pow(make(Op::atan2, {sqrt(s), sqrt(q[0] * q[0])}), 2));
}

class Builder {
 public:
  Builder(const RobotFile& robot, const Mounting& mounting, const Declare& declare, Scope& scope, model::Model& model)
      : file_(robot), robot_(robot.links), mounting_(mounting), declare_(declare), scope_(scope), model_(model) {
    base_.name = "base";
    base_.span = mounting_.span;
    base_.type = mounting_.free ? Type::floating : Type::fixed;
    base_.origin = {mounting_.base.at, mounting_.base.rotate};
  }

  void build(const text::Notify& notify) {
    std::set<std::string> taken = {"t", "pi", "system", "world", mounting_.name};
    const std::vector<std::string> joints = joint_names(taken, notify), motors = motor_names(taken, joints, notify);
    // Coordinates come first, since a leader may lie anywhere; inputs last, so that their settings may read the rest.
    freedoms_.reserve(robot_.size());
    for (int link = 0; link < isize(robot_); ++link)
      freedoms_.push_back(declare_freedoms(joint_of(link), joints[link]));
    const int first = isize(model_.frames);
    const std::vector<std::string> names = link_names(notify);
    std::map<std::string, Value> frames;
    for (int link = 0; link < isize(robot_); ++link) {
      frames[names[link]] = Reference{Reference::Kind::frame, first + link};
      const int parent = link == 0 ? mounting_.base.parent : first + robot_[link].parent;
      add_link(robot_[link], names[link], parent, move(joint_of(link), freedoms_[link]));
      add_stops_and_friction(joint_of(link), joints[link], freedoms_[link]);
    }
    scope_.declare(mounting_.name, scope_.members().add_group(Reference::Kind::robot, std::move(frames)),
                   mounting_.span);
    if (mounting_.ground) add_ground(first, notify);
    for (const RobotFile::Pin& pin : file_.pins) add_pin(pin, first);
    for (const RobotFile::Coupling& coupling : file_.couplings) add_coupling(coupling);
    for (int link = 0; link < isize(robot_); ++link) add_inputs(joint_of(link), joints[link], freedoms_[link], motors);
    add_motors(motors, first);
  }

 private:
  struct Freedoms {
    Exprs coordinates;
    model::Rotation attitude;
    int attitude_index = -1;

    /// A spin is about the axes of the joint's child.
    [[nodiscard]] Exprs rates() const {
      Exprs all(coordinates.size());
      std::ranges::transform(coordinates, all.begin(), [](Expr q) { return prime(q); });
      for (const model::Turn& turn : attitude) append(all, turn.spin);
      return all;
    }
  };

  [[nodiscard]] const Joint& joint_of(int link) const { return link == 0 ? base_ : robot_[link].joint; }

  /// A joint is numbered where the language, the robot or another joint has its name. Those whose names needed no
  /// change choose first.
  [[nodiscard]] std::vector<std::string> joint_names(std::set<std::string>& taken, const text::Notify& notify) const {
    std::vector<std::string> names(robot_.size());
    for (const bool changed : {false, true}) {
      for (int link = 0; link < isize(robot_); ++link) {
        const std::string given = mounting_.prefix + joint_of(link).name, plain = as_name(given);
        if (changed == (link > 0 && plain != given) && claim_names(joint_of(link), plain, taken)) names[link] = plain;
      }
    }
    std::map<std::string, int> uses;
    for (int link = 0; link < isize(robot_); ++link) {
      const Joint& joint = joint_of(link);
      if (!names[link].empty() || joint.type == Type::fixed) continue;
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

  /// A motor may take the name of a joint's input, and so replace that. Files often give it that of the joint itself.
  [[nodiscard]] std::vector<std::string> motor_names(std::set<std::string>& taken,
                                                     const std::vector<std::string>& joints,
                                                     const text::Notify& notify) const {
    for (int link = 0; link < isize(robot_); ++link) {
      for (const std::string& ending : endings_of(joint_of(link)).inputs)
        taken.erase(fmt::format("tau_{}{}", joints[link], ending));
    }
    std::vector<std::string> names(file_.motors.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string plain = as_name(mounting_.prefix + file_.motors[i].name);
      if (taken.insert(plain).second) names[i] = plain;
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!names[i].empty()) continue;
      const RobotFile::Motor& motor = file_.motors[i];
      const std::string plain = as_name(mounting_.prefix + motor.name);
      names[i] = plain.ends_with("_motor") ? plain : plain + "_motor";
      for (int number = 2; !taken.insert(names[i]).second; ++number) names[i] = fmt::format("{}_{}", plain, number);
      notify(model_.sources.warning(
          motor.span, fmt::format("motor '{}' is named {}, since its own name is taken", motor.name, names[i])));
    }
    return names;
  }

  /// The owner is a joint or a motor, as `kind` says.
  template <class Owner>
  Value declare(const std::string& word, const std::string& name, const Owner& owner, const char* kind = "joint") {
    if (scope_.has(name)) {
      throw model_.sources.error(
          owner.span, fmt::format("{} '{}' needs the name '{}', which is taken", kind, owner.name, name),
          fmt::format("rename the {}, or import the robot with a prefix, as in prefix = \"arm_\"", kind));
    }
    return model_.sources.at(owner.span, [&] { return declare_(word, name, owner.span); });
  }

  Freedoms declare_freedoms(const Joint& joint, const std::string& name) {
    Freedoms freedoms;
    const Endings endings = endings_of(joint);
    for (int i = 0; i < isize(endings.coordinates); ++i) {
      const Expr q = std::get<Expr>(declare("coord", name + endings.coordinates[i], joint));
      const Expr start = joint.type == Type::floating ? joint.start.at[i] : joint.zero;
      if (!start.is_zero()) model_.starts[q] = {start, false, joint.span};
      freedoms.coordinates.push_back(q);
    }
    if (!endings.attitude) return freedoms;
    const Matrix attitude = std::get<Matrix>(declare("attitude", name, joint));
    freedoms.attitude = attitude.factors();
    freedoms.attitude_index = attitude.attitude;
    model_.attitudes[attitude.attitude].start = model::matrix_of(joint.start.rotate);
    model_.attitudes[attitude.attitude].start_turns = joint.start.rotate;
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

  [[nodiscard]] Exprs values_of(const Joint& joint, const Freedoms& freedoms) const {
    if (!joint.mimic) return freedoms.coordinates;
    const Exprs& leader = freedoms_[joint.mimic->leader].coordinates;
    return {joint.mimic->multiplier * (leader.empty() ? 0 : leader[0]) + joint.mimic->offset};
  }

  void add_stops_and_friction(const Joint& joint, const std::string& name, const Freedoms& freedoms) {
    using model::Contact;
    const Exprs q = values_of(joint, freedoms), rates = joint.mimic ? Exprs{scope_.rate(q[0])} : freedoms.rates();
    if (rates.empty() || rates[0].is_zero()) return;
    const auto add_stop = [&](const char* side, Expr gap) {
      Contact stop{name + side, joint.span, Contact::Kind::stop};
      add_point(stop, gap, {});
      add_contact(model_, std::move(stop));
    };
    if (joint.range && mounting_.has_limits) {
      const auto [lower, upper] = *joint.range;
      if (!q.empty()) add_stop(".lower", q[0] - lower);
      add_stop(".upper",
               q.empty() ? upper * upper - squared_turn(model_.attitudes[freedoms.attitude_index].q) : upper - q[0]);
    }
    for (int i = 0; i < isize(rates) && !joint.friction.is_zero() && mounting_.has_friction; ++i) {
      Contact rub{rates.size() == 1 ? name : fmt::format("{}[{}]", name, i + 1), joint.span, Contact::Kind::dry};
      rub.friction = rub.static_friction = joint.friction;
      add_point(rub, 0, {rates[i]});
      add_contact(model_, std::move(rub));
    }
  }

  /// A link that is fixed to the world may stand in the ground.
  void add_ground(int first, const text::Notify& notify) {
    std::vector<bool> moves(robot_.size());
    std::vector<std::string> left_out;
    const int before = isize(model_.contacts);
    for (int link = 0; link < isize(robot_); ++link) {
      moves[link] =
          joint_of(link).type != Type::fixed || (link == 0 ? mounting_.base.parent != 0 : moves[robot_[link].parent]);
      const std::vector<model::Shape>& hulls = robot_[link].hulls;
      for (int i = 0; i < isize(hulls) && moves[link]; ++i) {
        const std::string name = model_.frames[first + link].name;
        if (!meets_plane(hulls[i])) {
          if (left_out.empty() || left_out.back() != name) left_out.push_back(name);
          continue;
        }
        model::Contact contact{hulls.size() == 1 ? name : fmt::format("{}[{}]", name, i + 1), mounting_.span};
        contact.friction = contact.static_friction = mounting_.ground_friction;
        add_touching_points(contact, first + link, {hulls[i]}, *mounting_.ground, scope_.members(), model_);
        add_contact(model_, std::move(contact));
      }
    }
    if (isize(model_.contacts) == before) {
      throw Error("no link of this robot that moves has a box, a sphere, a cylinder or a capsule to collide with",
                  "leave out 'ground', and write a contact for each point that touches, as in contact(on = foot, "
                  "against = floor)");
    }
    if (!left_out.empty()) {
      notify(model_.sources.warning(mounting_.span,
                                    fmt::format("the ground does not touch the meshes of {}", text::listed(left_out))));
    }
  }

  /// The link's pose in its parent. Adds the joint's damping, armature and spring.
  urdf::Pose move(const Joint& joint, const Freedoms& freedoms) {
    const Exprs q = values_of(joint, freedoms);
    urdf::Pose step;
    if (joint.type == Type::revolute) step.rotate = hinge(joint.axis, q[0] - joint.zero);
    if (joint.type == Type::prismatic) step.at = (q[0] - joint.zero) * joint.axis;
    if (joint.type == Type::floating) step = {{q[0], q[1], q[2]}, freedoms.attitude};
    if (joint.type == Type::spherical) step.rotate = freedoms.attitude;
    if (joint.type == Type::planar) {
      const Vec3 x = first_in_plane(joint.axis);
      step = {q[0] * x + q[1] * cross(joint.axis, x), hinge(joint.axis, q[2])};
    }
    if (!joint.damping.is_zero() || !joint.armature.is_zero()) {
      Expr squares;
      for (const Expr value : q) squares += pow(scope_.rate(value), 2);
      for (const model::Turn& turn : freedoms.attitude) squares += dot(turn.spin, turn.spin);
      if (!joint.damping.is_zero()) model_.dissipations.push_back({"", joint.span, {joint.damping / 2 * squares}});
      if (!joint.armature.is_zero()) model_.kinetic.push_back({"", joint.span, {joint.armature / 2 * squares}});
    }
    if (!joint.stiffness.is_zero()) {
      const Expr square = joint.type == Type::spherical ? squared_turn(model_.attitudes[freedoms.attitude_index].q)
                                                        : pow(q[0] - joint.rest, 2);
      model_.potentials.push_back({"", joint.span, {joint.stiffness / 2 * square}});
    }
    return {joint.origin.at + model::matrix_of(joint.origin.rotate) * step.at,
            model::compose(joint.origin.rotate, step.rotate)};
  }

  void add_link(const urdf::Link& link, const std::string& name, int parent, urdf::Pose pose) {
    const int frame = isize(model_.frames);
    model_.frames.push_back({mounting_.name + "." + name, link.span, parent, pose.at, std::move(pose.rotate)});
    model_.bodies.emplace_back(link.body).frame = frame;
    for (const model::Shape& shape : link.shapes) model_.shapes.emplace_back(shape).frame = frame;
    for (const model::Shape& hull : link.hulls) model_.hulls.emplace_back(hull).frame = frame;
  }

  void add_inputs(const Joint& joint, const std::string& name, const Freedoms& freedoms,
                  const std::vector<std::string>& motors) {
    const std::vector<std::string> endings = endings_of(joint).inputs;
    for (int i = 0; i < isize(endings); ++i) {
      const std::string input = "tau_" + name + endings[i];
      if (std::ranges::count(motors, input) > 0) continue;
      model_.loads.push_back({joint.span, {std::get<Expr>(declare("input", input, joint))}, {freedoms.rates()[i]}});
    }
  }

  Expr within(const urdf::Range& range, Expr value, text::Span span) {
    if (!range) return value;
    const auto& [least, most] = *range;
    model_.switches.push_back({"the motor's range", span, {value - least}});
    model_.switches.push_back({"the motor's range", span, {make(Op::max, {value, least}) - most}});
    return make(Op::min, {make(Op::max, {value, least}), most});
  }

  /// `first` is the frame of the first link.
  void add_motors(const std::vector<std::string>& names, int first) {
    std::map<int, model::Load> on_joints;  // by the link
    for (std::size_t i = 0; i < names.size(); ++i) {
      const RobotFile::Motor& motor = file_.motors[i];
      const Expr input = std::get<Expr>(declare("input", names[i], motor, "motor"));
      const Expr force =
          within(motor.force_range, motor.gain * within(motor.input_range, input, motor.span), motor.span);
      const Exprs flows = motor.on_link ? own_velocities(first + motor.link) : freedoms_[motor.link].rates();
      const model::Load idle{motor.span, Exprs(flows.size()), flows};
      model::Load& load =
          motor.on_link ? model_.loads.emplace_back(idle) : on_joints.try_emplace(motor.link, idle).first->second;
      for (std::size_t k = 0; k < flows.size(); ++k) load.efforts[k] += motor.gear[k] * force;
    }
    for (auto& [link, load] : on_joints) {
      load.efforts[0] = within(robot_[link].joint.motor_range, load.efforts[0], load.span);
      model_.loads.push_back(std::move(load));
    }
  }

  /// That of the frame's origin, and its angular one, in its own axes.
  Exprs own_velocities(int frame) {
    Members& members = scope_.members();
    Exprs velocities;
    for (const Vec3& v : {members.velocity(frame), members.omega(frame)})
      append(velocities, transpose(members.axes(frame)) * v);
    return velocities;
  }

  void add_pin(const RobotFile::Pin& pin, int first) {
    const auto point = [&](int end) {
      const int frame = first + pin.links[end];
      return scope_.members().origin(frame) + scope_.members().axes(frame) * pin.points[end];
    };
    const Vec3 gap = point(0) - point(1);
    add_equality(pin.name, pin.span, {gap.begin(), gap.end()});
  }

  void add_coupling(const RobotFile::Coupling& coupling) {
    const auto travel = [&](int link) { return freedoms_[link].coordinates[0] - robot_[link].joint.zero; };
    Expr gap = travel(coupling.follower) - coupling.coefficients[0];
    for (int power = 1; coupling.leader && power < isize(coupling.coefficients); ++power)
      gap -= coupling.coefficients[power] * pow(travel(*coupling.leader), power);
    add_equality(coupling.name, coupling.span, {gap});
  }

  void add_equality(const std::string& name, text::Span span, const Exprs& gaps) {
    model::Constraint constraint{{name.empty() ? "" : mounting_.name + "." + as_name(name), span, gaps},
                                 Exprs(gaps.size())};
    int row = model_.constraints.empty() ? 0 : model_.constraints.back().multipliers.back().symbol().tag.index;
    for (Expr& multiplier : constraint.multipliers) {
      ++row;
      multiplier = make_symbol(fmt::format("lambda[{}]", row), Tier::multiplier, model::Role::other, row);
    }
    model_.constraints.push_back(std::move(constraint));
  }

  const RobotFile& file_;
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

std::optional<int> ground_of(const Keys& keys, const model::Model& model) {
  if (!keys.has("ground") && !keys.has("ground_friction")) return std::nullopt;
  const int frame = keys.get("ground", as_frame);
  if (std::ranges::count(model.planes, frame, &model::Plane::frame) > 0) return frame;
  throw model.sources.error(keys.syntax("ground").span, "the 'ground' must be a plane",
                            "declare one first, as in plane floor(normal = [0, 0, 1])");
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

void add_robot(const RobotFile& robot, const Mounting& mounting, const Declare& declare, Scope& scope,
               model::Model& model, const text::Notify& notify) {
  Builder(robot, mounting, declare, scope, model).build(notify);
}

void read_import(const Statement& statement, const Declare& declare, Scope& scope, model::Model& model,
                 const text::Notify& notify) {
  const Keys keys(
      statement,
      {"file", "base", "prefix", "ignore", "parent", "at", "rotate", "limits", "friction", "ground", "ground_friction"},
      scope, model);
  const Syntax& named = statement.name.value();
  const Mounting mounting{scope.full_name(named),
                          keys.has("prefix") ? keys.text("prefix") : "",
                          named.span,
                          is_free(keys, model.sources),
                          read_frame(keys, "", statement.span),
                          keys.flag("limits"),
                          keys.flag("friction"),
                          ground_of(keys, model),
                          keys.get_or_zero("ground_friction", as_scalar)};
  text::DataFile file = scope.file(keys.syntax("file"), {"", "a URDF or an MJCF file", max_urdf_bytes});
  const std::string path = file.path;
  const RobotFile robot = read_robot_file(std::move(file), model, notify, ignored_closures(keys, scope));
  if (gravity_of(robot) != gravity_of({}))
    notify(fmt::format("note: '{}' has a gravity of its own, which an import leaves to the model", path));
  add_robot(robot, mounting, declare, scope, model, notify);
}

}  // namespace appell::language
