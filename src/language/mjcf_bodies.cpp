#include "language/mjcf_bodies.h"

#include <fmt/core.h>

#include <algorithm>

namespace appell::language::mjcf {
namespace {

using JointType = urdf::Joint::Type;

/// For each element of a body that is read, the attributes that are read or change no motion.
const std::map<std::string, std::string>& body_attributes() {
  static const std::string pose = " pos quat axisangle xyaxes zaxis euler";
  static const std::map<std::string, std::string> known = {
      {"body", "name childclass mocap gravcomp sleep simple user" + pose},
      {"frame", "name childclass" + pose},
      {"inertial", "mass diaginertia fullinertia" + pose},
      {"freejoint", "name group align"},
      {"joint",
       "name class type group pos axis springdamper limited actuatorfrclimited solreflimit solimplimit solreffriction "
       "solimpfriction stiffness range actuatorfrcrange actuatorgravcomp margin ref springref armature damping "
       "frictionloss user"},
      {"geom",
       "name class type contype conaffinity condim group priority size material rgba friction mass density "
       "shellinertia "
       "solmix solref solimp margin gap fromto hfield mesh fitscale fluidshape fluidcoef surfacevel adhesion user" +
           pose},
      {"site", "name class type group material size fromto rgba mesh user" + pose}};
  return known;
}

}  // namespace

bool is_enabled(const Document& document, const char* flag) {
  return document.settings("option", "flag").choice(flag, {"enable", "disable"}) == "enable";
}

bool is_limited(const Document& document, const Attributes& given, const char* range, const char* limited) {
  const std::string stated = given.choice(limited, {"auto", "true", "false"});
  if (stated != "auto") return stated == "true";
  if (!given.is_nonzero(range)) return false;
  if (document.settings("compiler").flag("autolimits", true)) return true;
  throw given.error(range,
                    fmt::format("{} has a '{}', and does not say whether it counts", title_of(given.own()), range),
                    fmt::format("write {}=\"true\" or \"false\", or turn on the compiler's autolimits", limited));
}

urdf::Range range_of(const Document& document, const Attributes& given, const char* range, const char* limited) {
  if (!is_limited(document, given, range, limited)) return std::nullopt;
  const std::vector<double> ends = given.numbers(range, {0, 0});
  if (ends[0] < ends[1]) return {{decimal(ends[0]), decimal(ends[1])}};
  throw given.error(range, fmt::format("the '{}' of {} is empty", range, title_of(given.own())),
                    "write the least value, and then a greater one");
}

Bodies::Bodies(const Document& document, const model::Model& model)
    : document_(document),
      sources_(model.sources),
      compiler_(document.settings("compiler")),
      angles_(compiler_),
      geoms_(document, model) {
  note_names(document.root());
  Contents contents;
  for (const Node* section : document.sections("worldbody")) {
    check_attributes(section->element, "");
    gather(*section, {}, "main", contents);
  }
  if (contents.inertial) contents.joints.push_back(*contents.inertial);
  if (!contents.joints.empty()) {
    const Element& stray = contents.joints[0].given.own();
    throw stray.error(fmt::format("the world can have no <{}>", stray.tag()), "put it into a <body>");
  }
  if (contents.bodies.empty())
    throw document.root().element.error("this file has no body", "add a <body> to its <worldbody>");
  fill(add_link("world", document.root().element.span(), -1, {}, {}), contents);
  settle_masses();
}

const Bodies::Spot& Bodies::named(const std::string& tag, const Attributes& given, const char* attribute) const {
  const std::string name = given.own().text(attribute);
  const std::map<std::string, Spot>& spots = spots_.at(tag);
  if (spots.contains(name)) return spots.at(name);
  std::vector<std::string> names;
  names.reserve(spots.size());
  for (const auto& [known, spot] : spots) names.push_back(known);
  throw given.error(attribute, fmt::format("{} names the {} '{}', and there is none", title_of(given.own()), tag, name),
                    text::suggestion(name, names, fmt::format("add that <{}>, or name another", tag)));
}

void Bodies::note_names(const Node& node) {
  if (node.element.tag() != "geom" && node.element.tag() != "site")
    names_.insert(node.element.find("name").value_or(""));
  for (const Node& child : node.children) note_names(child);
}

std::string Bodies::fresh_name(const std::string& wanted) {
  std::string name = wanted;
  for (int number = 2; !names_.insert(name).second; ++number) name = fmt::format("{}_{}", wanted, number);
  return name;
}

void Bodies::gather(const Node& node, const Placement& frame, const std::string& inherited, Contents& contents) const {
  check_children(node, "body frame inertial joint freejoint geom site camera light");
  for (const Node& child : node.children) {
    const Element& element = child.element;
    const std::string tag = element.tag();
    if (tag != "body" && tag != "frame") check_children(child, tag == "geom" ? "plugin" : "");
    if (tag == "camera" || tag == "light") continue;
    const Part part{document_.with_defaults(element, tag, inherited), frame};
    for (const Element& layer : part.given.layers()) check_attributes(layer, body_attributes().at(tag));
    if (tag == "body") contents.bodies.push_back({&child, frame, document_.child_class(element, inherited)});
    if (tag == "frame")
      gather(child, frame * placement_of(part.given, angles_), document_.child_class(element, inherited), contents);
    if (tag == "joint" || tag == "freejoint") contents.joints.push_back(part);
    if (tag == "geom") contents.geoms.push_back(part);
    if (tag == "site") contents.sites.push_back(part);
    if (tag != "inertial") continue;
    if (contents.inertial) throw element.error("this body has an <inertial> already", "remove one");
    contents.inertial = part;
  }
}

void Bodies::add_body(const Inner& body, int parent) {
  const Element& element = body.node->element;
  const Attributes given({element});
  if (is_enabled(document_, "gravity"))
    given.refuse("gravcomp", "remove it, and hold the body up with a force in the model");
  Contents contents;
  gather(*body.node, {}, body.inherited, contents);
  const std::string name = given.has("name") ? given.text("name") : fresh_name(fmt::format("body{}", links_.size()));

  // The body's axes in the last link's. A joint that turns has a link at its anchor, from which the rest is shifted
  // back.
  Placement origin = body.frame * placement_of(given, angles_);
  int link = parent;
  bool is_at_origin = false;
  for (const Part& part : contents.joints) {
    urdf::Joint joint = joint_of(part, name);
    const bool is_free = joint.type == JointType::floating;
    if (is_free && (parent != 0 || contents.joints.size() > 1)) {
      throw part.given.own().error("a free joint must be the only joint of a body in the <worldbody>",
                                   "move the body there, or give it three slides and a ball");
    }
    const bool turns = joint.type == JointType::revolute || joint.type == JointType::spherical;
    const Vector3d anchor = turns ? part.frame.point(vector_in(part.given, "pos")) : Vector3d(0, 0, 0);
    is_at_origin = &part == &contents.joints.back() && anchor.isZero(0);
    const std::string link_name = is_at_origin ? name : fresh_name(fmt::format("{}_{}", name, joint.name));
    link = add_link(link_name, element.span(), link, origin * Placement{anchor}, std::move(joint));
    if (is_free) std::swap(links_[link].joint.start, links_[link].joint.origin);
    add_spot("joint", part.given.own(), {link});
    origin = {-anchor};
  }
  if (!is_at_origin) link = add_link(name, element.span(), link, origin, {});
  add_spot("body", element, {link});
  // MuJoCo takes the `pos` of a body without mass for its centre too, which tells once `boundmass` gives it some.
  masses_[link] = geoms_.mass_of(contents.inertial, contents.geoms, vector_in(given, "pos"));
  fill(link, contents);
}

void Bodies::fill(int link, const Contents& contents) {
  links_[link].shapes = geoms_.shapes_of(contents.geoms);
  for (const Part& geom : contents.geoms) {
    const bool collides = geom.given.number("contype", 1) != 0 || geom.given.number("conaffinity", 1) != 0;
    has_ground_ = has_ground_ || (collides && geom.given.text("type") == "plane");
    if (collides && link > 0) links_[link].hulls.push_back(geoms_.hull_of(geom));
  }
  for (const Part& site : contents.sites)
    add_spot("site", site.given.own(), {link, site.frame * placement_of(site.given, angles_)});
  for (const Inner& body : contents.bodies) sources_.at(body.node->element.span(), [&] { add_body(body, link); });
}

int Bodies::add_link(const std::string& name, text::Span span, int parent, const Placement& origin, urdf::Joint joint) {
  joint.origin = pose_of(origin);
  links_.push_back({name, span, parent, std::move(joint), {}, {}});
  drawn_.push_back(parent < 0 ? origin : drawn_[parent] * origin);
  masses_.emplace_back();
  return algebra::isize(links_) - 1;
}

urdf::Joint Bodies::joint_of(const Part& part, const std::string& body) {
  const Attributes& given = part.given;
  const std::string type =
      given.own().tag() == "freejoint" ? "free" : given.choice("type", {"hinge", "slide", "ball", "free"});
  urdf::Joint joint;
  joint.name = given.has("name") ? given.text("name") : fresh_name(fmt::format("{}_{}", body, type));
  joint.span = given.own().span();
  joint.type = type == "hinge"   ? JointType::revolute
               : type == "slide" ? JointType::prismatic
               : type == "ball"  ? JointType::spherical
                                 : JointType::floating;
  given.refuse("springdamper", "give its 'stiffness' and 'damping'");
  const bool is_passive = is_enabled(document_, "passive");
  joint.armature = decimal(given.number("armature", 0));
  if (is_passive && is_enabled(document_, "damper")) joint.damping = decimal(given.number("damping", 0));
  if (is_passive && is_enabled(document_, "spring")) joint.stiffness = decimal(given.number("stiffness", 0));
  if (type == "free") {
    if (!joint.stiffness.is_zero())
      given.refuse("stiffness", "write <freejoint/>, and hold the body with a spring in the model");
    if (compiler_.flag("alignfree", false) && !(joint.armature.is_zero() && joint.damping.is_zero()))
      throw unread(compiler_.own(), "'alignfree', with a free joint's damping or armature,", "remove it", "alignfree");
    return joint;
  }
  const bool is_held = is_enabled(document_, "constraint");
  if (is_held && is_enabled(document_, "frictionloss")) joint.friction = decimal(given.number("frictionloss", 0));
  if (range_of(document_, given, "range", "limited") && is_held && is_enabled(document_, "limit")) {
    const std::vector<double> ends = given.numbers("range", {0, 0});
    const auto end = [&](int i) { return type == "slide" ? decimal(ends[i]) : exact_angle(ends[i] * angles_.unit); };
    joint.range = {end(0), end(1)};
  }
  if (type == "ball") return joint;
  const Vector3d direction = part.frame.R * direction_of(vector_in(given, "axis", {0, 0, 1}), given, "axis");
  const algebra::Vec3 axis = decimals(Vector3d(direction / direction.cwiseAbs().maxCoeff()));
  joint.axis = algebra::operator/(axis, sqrt(algebra::dot(axis, axis)));
  const auto value = [&](const char* attribute) {
    const double number = given.number(attribute, 0);
    return type == "hinge" ? exact_angle(number * angles_.unit) : decimal(number);
  };
  joint.zero = value("ref");
  joint.rest = value("springref");
  joint.motor_range = range_of(document_, given, "actuatorfrcrange", "actuatorfrclimited");
  return joint;
}

void Bodies::add_spot(const std::string& tag, const Element& element, const Spot& spot) {
  const std::string name = element.find("name").value_or("");
  if (name.empty() || spots_[tag].emplace(name, spot).second) return;
  throw element.error(fmt::format("there is a {} '{}' already", tag, name), "rename one", "name");
}

void Bodies::settle_masses() {
  double total = 0;
  for (const Mass& mass : masses_) total += mass.mass;
  const double wanted = compiler_.number("settotalmass", 0), factor = wanted > 0 && total > 0 ? wanted / total : 1;
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const Mass& mass = masses_[i];
    links_[i].body = sources_.at(links_[i].span, [&] {
      const Matrix3d inertia = factor / 2 * (mass.inertia + mass.inertia.transpose());
      return model::Body{0, decimal(factor * mass.mass), mass.mass > 0 ? decimals(mass.centre) : algebra::Vec3{},
                         decimals(inertia)};
    });
  }
}

}  // namespace appell::language::mjcf
