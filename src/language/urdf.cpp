#include "language/urdf.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "language/text.h"
#include "language/urdf_closures.h"
#include "language/urdf_parts.h"

namespace appell::language::urdf {
namespace {

using namespace algebra;
using Type = Joint::Type;

/// The links or the joints of a file, in its order.
struct Named {
  Named(const Element& robot, const char* tag) : tag(tag), elements(robot.children(tag)) {
    for (const Element& element : elements) {
      names.push_back(element.text("name"));
      const auto [first, fresh] = index.emplace(names.back(), isize(names) - 1);
      if (fresh) continue;
      throw element.error(
          fmt::format("there is a {} '{}' already, on line {}", tag, names.back(), elements[first->second].span().line),
          "rename one, or remove one", "name");
    }
  }

  /// The one that an element names, as <parent link="…"/> does.
  [[nodiscard]] int named_by(const Element& element) const {
    const std::string name = element.text(tag);
    if (const auto found = index.find(name); found != index.end()) return found->second;
    throw element.error(fmt::format("{} is '{}', and there is no such {}", element.title(), name, tag),
                        text::suggestion(name, names, fmt::format("add that <{}>, or name another", tag)), tag);
  }

  const char* tag;
  std::vector<Element> elements;
  std::vector<std::string> names;
  std::map<std::string, int> index;
};

/// Macros would add links, joints or mass. A mere definition does nothing, and other programs' blocks do not count.
void refuse_macros(const Element& element) {
  for (const Element& inner : element.children()) {
    const std::string tag = inner.tag();
    if (tag == "link" || tag == "joint" || tag == "inertial") refuse_macros(inner);
    if (!tag.starts_with("xacro:") || tag == "xacro:property" || tag == "xacro:arg") continue;
    throw inner.error(fmt::format("<{}> is xacro that was never expanded", tag),
                      "expand the file first: xacro FILE > robot.urdf");
  }
}

Element required(const Element& element, const char* tag, const char* attribute) {
  if (const std::optional<Element> found = element.child(tag)) return *found;
  throw element.error(fmt::format("{} has no <{}>", element.title(), tag),
                      fmt::format("add <{} {}=\"…\"/>", tag, attribute));
}

model::Body body_of(const Element& link, const std::string& name) {
  model::Body body;
  const std::optional<Element> inertial = link.child("inertial");
  if (!inertial || (inertial->children().empty() && !inertial->find("mass"))) return body;
  inertial->check_spelling({"origin", "mass", "inertia"});
  const Element mass = required(*inertial, "mass", "value");
  body.mass = scalar(mass, "value");
  if (body.mass.literal() < 0) {
    throw mass.error(fmt::format("the mass of '{}' is negative: {:g}", name, body.mass.literal()),
                     "a mass is 0 or more", "value");
  }
  const Pose pose = origin_of(*inertial);
  body.com = pose.at;
  const std::optional<Element> tensor = inertial->child("inertia");
  if (!tensor) {
    if (!body.mass.is_zero()) inertial->warn(fmt::format("link '{}' has no <inertia>, so it is a point mass", name));
    return body;
  }
  tensor->check_only({"ixx", "ixy", "ixz", "iyy", "iyz", "izz"});
  const Expr xy = scalar(*tensor, "ixy", 0), xz = scalar(*tensor, "ixz", 0), yz = scalar(*tensor, "iyz", 0);
  const Mat3 I = {Vec3{scalar(*tensor, "ixx"), xy, xz}, Vec3{xy, scalar(*tensor, "iyy"), yz},
                  Vec3{xz, yz, scalar(*tensor, "izz")}};
  const Mat3 R = model::matrix_of(pose.rotate), turned = R * I * transpose(R);
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j <= i; ++j) body.inertia[i][j] = body.inertia[j][i] = turned[i][j];
  }
  return body;
}

Type type_of(const Element& joint) {
  const std::vector<std::string> names = {"fixed",    "revolute",  "prismatic", "planar",
                                          "floating", "spherical", "continuous"};
  const std::string given = joint.text("type"), name = folded(given);
  if (name == "continuous") return Type::revolute;
  if (name == "ball") return Type::spherical;
  if (const auto found = std::find(names.begin(), names.end(), name); found != names.end())
    return static_cast<Type>(found - names.begin());
  throw joint.error(fmt::format("joint '{}' has the unknown type '{}'", joint.text("name"), given),
                    text::suggestion(given, names, "the types are " + text::listed(names)), "type");
}

/// CAD programs write 0 for both ends where none were entered.
Range range_of(const Element& joint) {
  const std::optional<Element> limit = joint.child("limit");
  if (!limit) return std::nullopt;
  limit->check_spelling({"lower", "upper", "effort", "velocity"});
  if (!limit->find("lower") && !limit->find("upper")) return std::nullopt;
  const Expr lower = scalar(*limit, "lower", 0), upper = scalar(*limit, "upper", 0);
  if (lower.literal() < upper.literal()) return {{lower, upper}};
  limit->warn(fmt::format("the limits of joint '{}' leave it no room, so it has no stops", joint.text("name")));
  return std::nullopt;
}

/// A joint may have the parent `world` though no such link is declared. The first such <parent> then stands for a link
/// without mass.
Named links_of(const Element& robot) {
  Named links(robot, "link");
  for (const Element& joint : robot.children("joint")) {
    for (const Element& parent : joint.children("parent")) {
      if (parent.find("link") != "world" || !links.index.emplace("world", isize(links.names)).second) continue;
      links.names.emplace_back("world");
      links.elements.push_back(parent);
    }
  }
  return links;
}

class Tree {
 public:
  Tree(const Element& robot, MeshFinder& meshes)
      : links_(links_of(robot)),
        joints_(robot, "joint"),
        visuals_(robot, meshes),
        joint_above_(links_.names.size(), -1),
        children_(links_.names.size()),
        place_(links_.names.size(), -1) {
    if (links_.names.empty()) throw robot.error("this robot has no link", "add <link name=\"base\"/>");
    for (int joint = 0; joint < isize(joints_.names); ++joint) connect(joint);
    descend();
    for (int joint = 0; joint < isize(joints_.names); ++joint) read_mimic(joint);
    for (int joint = 0; joint < isize(joints_.names); ++joint) follow_leaders(joint);
  }

  Robot take() { return std::move(robot_); }

 private:
  struct Ends {
    int parent, child;
  };

  void connect(int joint) {
    const Element& element = joints_.elements[joint];
    element.check_spelling({"name", "type", "origin", "parent", "child", "axis", "dynamics", "limit", "mimic"});
    const Ends ends{links_.named_by(required(element, "parent", "link")),
                    links_.named_by(required(element, "child", "link"))};
    if (const int other = joint_above_[ends.child]; other >= 0) {
      throw element.error(fmt::format("link '{}' is the child of both '{}' and '{}', which makes a loop",
                                      links_.names[ends.child], joints_.names[other], joints_.names[joint]),
                          "a URDF is a tree: remove one joint, and close the loop with a constraint in a model");
    }
    ends_.push_back(ends);
    joint_above_[ends.child] = joint;
    children_[ends.parent].push_back(ends.child);
  }

  void descend() {
    std::vector<int> waiting;
    for (int link = 0; link < isize(place_); ++link) {
      if (joint_above_[link] < 0) waiting.push_back(link);
    }
    if (waiting.size() > 1) {
      const int stray = children_[waiting[0]].empty() ? waiting[0] : waiting[1];
      throw links_.elements[stray].error(
          fmt::format("the robot has more than one root: no joint has '{}' or '{}' as its child",
                      links_.names[waiting[0]], links_.names[waiting[1]]),
          "join one to the rest with a fixed or a floating joint, or remove it");
    }
    while (!waiting.empty()) {
      const int link = waiting.back();
      waiting.pop_back();
      add(link);
      waiting.insert(waiting.end(), children_[link].rbegin(), children_[link].rend());
    }
    if (robot_.size() < place_.size()) refuse_cycle();
  }

  [[noreturn]] void refuse_cycle() const {
    const auto parent = [&](int link) { return ends_[joint_above_[link]].parent; };
    int start = static_cast<int>(std::find(place_.begin(), place_.end(), -1) - place_.begin());
    for (std::size_t i = 0; i < place_.size(); ++i) start = parent(start);  // now on the cycle, and not below it
    std::vector<std::string> names;
    for (int link = start; names.empty() || link != start; link = parent(link))
      names.push_back("'" + links_.names[link] + "'");
    throw joints_.elements[joint_above_[start]].error(
        fmt::format("joint '{}' closes a cycle through {}", joints_.names[joint_above_[start]], text::listed(names)),
        "a URDF is a tree: remove one joint, and close the loop with a constraint in a model");
  }

  void add(int index) {
    const Element& element = links_.elements[index];
    if (element.tag() == "link") element.check_spelling({"name", "inertial"}, {"visual", "collision"});
    if (const std::optional<Element> mass = element.child("mass"))
      throw mass->error("this <mass> stands outside an <inertial>, and would be left out", "move it into one");
    const std::string& name = links_.names[index];
    Link link{name, element.span(), -1, {}, body_of(element, name), visuals_.of(element), visuals_.hulls_of(element)};
    if (const int joint = joint_above_[index]; joint >= 0) {
      link.parent = place_[ends_[joint].parent];
      link.joint = read_joint(joints_.elements[joint]);
    }
    place_[index] = isize(robot_);
    robot_.push_back(std::move(link));
  }

  static Joint read_joint(const Element& element) {
    Joint joint;
    joint.name = element.text("name");
    joint.span = element.span();
    joint.type = type_of(element);
    joint.origin = origin_of(element);
    if (joint.type == Type::fixed) return joint;
    if (joint.type != Type::floating && joint.type != Type::spherical) joint.axis = axis_of(element);
    if ((joint.type == Type::revolute || joint.type == Type::prismatic) && folded(element.text("type")) != "continuous")
      joint.range = range_of(element);
    if (const std::optional<Element> dynamics = element.child("dynamics")) {
      dynamics->check_spelling({"damping", "friction"});
      joint.damping = scalar(*dynamics, "damping", 0);
      joint.friction = scalar(*dynamics, "friction", 0);
    }
    return joint;
  }

  Joint& joint_at(int index) { return robot_[place_[ends_[index].child]].joint; }

  void read_mimic(int index) {
    Joint& joint = joint_at(index);
    const std::optional<Element> mimic = joints_.elements[index].child("mimic");
    if (!mimic || joint.type == Type::fixed) return;
    mimic->check_only({"joint", "multiplier", "offset"});
    const int leader = joints_.named_by(*mimic);
    for (const Joint* each : {&joint, &joint_at(leader)}) {
      if (each->type == Type::fixed || each->type == Type::revolute || each->type == Type::prismatic) continue;
      throw mimic->error(
          fmt::format("joint '{}' has several degrees of freedom, so it can neither mimic nor lead", each->name),
          "remove the <mimic>, and tie the coordinates with a constraint in a model");
    }
    if (joint_at(leader).type == Type::fixed)
      mimic->warn(fmt::format("joint '{}' mimics a fixed joint, so it stays at its offset", joint.name));
    joint.mimic = {place_[ends_[leader].child], scalar(*mimic, "multiplier", 1), scalar(*mimic, "offset", 0)};
  }

  /// Makes each joint of a chain of mimics follow the head of the chain.
  void follow_leaders(int index) {
    std::vector<Mimic*> chain;
    for (Joint* joint = &joint_at(index); joint->mimic; joint = &robot_[chain.back()->leader].joint) {
      chain.push_back(&*joint->mimic);
      if (chain.size() <= robot_.size()) continue;
      throw joints_.elements[joints_.index.at(joint->name)].children("mimic")[0].error(
          fmt::format("joint '{}' mimics '{}', in a cycle that no joint leads", joint->name,
                      robot_[chain.back()->leader].joint.name),
          "remove the <mimic> of the joint that is driven");
    }
    for (int i = isize(chain) - 2; i >= 0; --i) {
      const Mimic own = *chain[i], next = *chain[i + 1];
      *chain[i] = {next.leader, own.multiplier * next.multiplier, own.multiplier * next.offset + own.offset};
    }
  }

  Named links_, joints_;
  Visuals visuals_;
  std::vector<Ends> ends_;                  // of each joint
  std::vector<int> joint_above_;            // of each link
  std::vector<std::vector<int>> children_;  // of each link
  std::vector<int> place_;                  // of each link, in `robot_`
  Robot robot_;
};

}  // namespace

Robot read(const Element& robot, model::Model& model, const std::vector<std::string>& ignored) {
  const std::string path = model.sources.name(robot.span().source);
  refuse_macros(robot);
  robot.check_spelling({"name", "link", "joint"});
  refuse_closures(robot, ignored);
  MeshFinder meshes(path, model);
  return Tree(robot, meshes).take();
}

}  // namespace appell::language::urdf
