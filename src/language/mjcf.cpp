#include "language/mjcf.h"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <algorithm>

#include "algebra/traverse.h"
#include "language/mjcf_bodies.h"

namespace appell::language::mjcf {
namespace {

/// Refuses the settings and sections that would change the motion, and those that are not known.
void check_sections(const Document& document) {
  check_children(document.root(),
                 "compiler option size statistic visual default asset worldbody contact equality tendon actuator "
                 "sensor keyframe custom extension deformable");
  for (const Node* section : document.sections("compiler")) {
    check_children(*section, "lengthrange");
    check_attributes(section->element,
                     "autolimits boundmass boundinertia settotalmass balanceinertia strippath coordinate angle fitaabb "
                     "eulerseq meshdir texturedir assetdir discardvisual usethread fusestatic inertiafromgeom "
                     "inertiagrouprange saveinertial alignfree convexhull conflict");
  }
  const Attributes compiler = document.settings("compiler"), option = document.settings("option");
  if (compiler.choice("coordinate", {"local", "global"}) == "global")
    throw unread(compiler.own(), "the <compiler>'s coordinate=\"global\"", "give each pose in its parent's axes");
  for (const Node* section : document.sections("option")) {
    check_children(*section, "flag");
    check_attributes(section->element,
                     "timestep apirate impratio gravity wind magnetic density viscosity o_margin o_solref o_solimp "
                     "o_friction integrator cone jacobian solver iterations tolerance ls_iterations ls_tolerance "
                     "noslip_iterations noslip_tolerance ccd_iterations ccd_tolerance mpr_iterations mpr_tolerance "
                     "sdf_iterations sdf_initpoints sleep_tolerance actuatorgroupdisable collision");
    for (const Node& flag : section->children) {
      check_attributes(flag.element,
                       "constraint equality frictionloss limit contact passive spring damper gravity clampctrl "
                       "warmstart filterparent actuation refsafe sensor midphase eulerdamp autoreset nativeccd island "
                       "override energy fwdinv invdiscrete multiccd sleep sensornoise diagexact");
    }
  }
  for (const char* medium : {"density", "viscosity"})
    option.refuse(medium, "remove it, and write the drag as a force in the model");
  for (const Node* section : document.sections("deformable")) check_children(*section, "skin");
}

/// Each kind of element that exerts nothing gets one warning, at the first of them.
void warn_of_idle(const Node& node, std::set<std::string>& told) {
  static const std::set<std::string> idle = {"camera", "light", "sensor",  "keyframe",  "custom",   "visual",
                                             "size",   "skin",  "texture", "statistic", "extension"};
  for (const Node& child : node.children) {
    const std::string tag = child.element.tag();
    if (tag == "default") continue;
    if (!idle.contains(tag)) {
      warn_of_idle(child, told);
    } else if (told.insert(tag).second) {
      child.element.warn(title_of(child.element) + " exerts nothing, and is left out with all its like");
    }
  }
}

/// The equalities, tendons and actuators.
class Fittings {
 public:
  Fittings(const Document& document, const Bodies& bodies, const std::vector<std::string>& ignored, RobotFile& robot)
      : document_(document), bodies_(bodies), ignored_(ignored), robot_(robot) {}

  void read(const text::Sources& sources) {
    std::vector<std::string> names;
    for (const auto& [kind, add] :
         {std::pair("tendon", &Fittings::check_tendon), std::pair("equality", &Fittings::add_equality),
          std::pair("actuator", &Fittings::add_motor)}) {
      for (const Node* section : document_.sections(kind)) {
        for (const Node& node : section->children) {
          names.push_back(name_of(node.element));
          if (std::ranges::count(ignored_, names.back()) > 0) continue;
          const Attributes given = document_.with_defaults(node.element, kind);
          sources.at(node.element.span(), [&, add = add] { (this->*add)(given); });
        }
      }
    }
    for (const std::string& name : ignored_) {
      if (std::ranges::count(names, name) > 0) continue;
      throw Error(fmt::format("the file has no equality, tendon or actuator '{}' to ignore", name),
                  text::suggestion(name, names, "take it out of 'ignore'"));
    }
  }

 private:
  /// For `ignore`. One that has no name goes by its tag.
  static std::string name_of(const Element& element) { return element.find("name").value_or(element.tag()); }

  static Error refusal(const Element& element, const std::string& what, const std::string& instead) {
    return unread(
        element, what,
        fmt::format("leave it out with import robot(file = …, ignore = \"{}\"), and write it in the model, as {}",
                    name_of(element), instead));
  }

  void check_tendon(const Attributes& given) {
    const Element& element = given.own();
    const std::string title = "the tendon, " + title_of(element) + ",";
    for (const Element& layer : given.layers()) {
      check_attributes(layer,
                       "name class group limited actuatorfrclimited range actuatorfrcrange solreflimit solimplimit "
                       "solreffriction solimpfriction frictionloss springlength width material margin stiffness "
                       "damping armature rgba user");
    }
    for (const char* effect : {"stiffness", "damping", "frictionloss", "armature"}) {
      if (given.is_nonzero(effect))
        throw refusal(element, fmt::format("the {} of {}", effect, title), "a spring or a force");
    }
    if (is_limited(document_, given, "range", "limited")) throw refusal(element, "the range of " + title, "an event");
    element.warn(title + " exerts nothing, and is left out");
  }

  void add_equality(const Attributes& given) {
    const Element& element = given.own();
    const std::string tag = element.tag(), title = "the equality, " + title_of(element) + ",";
    if (!given.flag("active", true) || !is_enabled(document_, "equality") || !is_enabled(document_, "constraint"))
      return element.warn(title + " is not active, and is left out");
    if (tag != "connect" && tag != "joint") throw refusal(element, title, "a constraint");
    for (const Element& layer : given.layers()) {
      check_attributes(layer, tag == "joint" ? "name class active solref solimp joint1 joint2 polycoef"
                                             : "name class active solref solimp body1 body2 anchor site1 site2");
    }
    if (tag == "connect") return robot_.pins.push_back(pin_of(given));
    RobotFile::Coupling coupling{given.text("name"), element.span(), simple_joint(given, "joint1"), {}, {}};
    if (given.has("joint2")) coupling.leader = simple_joint(given, "joint2");
    for (const double c : given.leading("polycoef", {0, 1, 0, 0, 0})) coupling.coefficients.push_back(decimal(c));
    robot_.couplings.push_back(std::move(coupling));
  }

  [[nodiscard]] RobotFile::Pin pin_of(const Attributes& given) const {
    Bodies::Spot first, second;
    if (given.has("site1") || given.has("site2")) {
      if (given.has("body1") || given.has("body2") || given.has("anchor"))
        throw given.own().error(title_of(given.own()) + " joins both sites and bodies",
                                "give two sites, or bodies and an anchor");
      first = bodies_.named("site", given, "site1");
      second = bodies_.named("site", given, "site2");
    } else {
      first = {bodies_.named("body", given, "body1").link, {Vector3d(given.own().numbers("anchor", 3).data())}};
      if (given.has("body2")) second = bodies_.named("body", given, "body2");
      second.in_link.at = bodies_.drawn(second.link).local(bodies_.drawn(first.link).point(first.in_link.at));
    }
    return {given.text("name"),
            given.own().span(),
            {first.link, second.link},
            {decimals(first.in_link.at), decimals(second.in_link.at)}};
  }

  [[nodiscard]] bool is_simple(int link) const {
    const urdf::Joint::Type type = bodies_.links()[link].joint.type;
    return type == urdf::Joint::Type::revolute || type == urdf::Joint::Type::prismatic;
  }

  [[nodiscard]] int simple_joint(const Attributes& given, const char* attribute) const {
    const int link = bodies_.named("joint", given, attribute).link;
    if (is_simple(link)) return link;
    throw given.error(
        attribute,
        fmt::format("the '{}' of {} is read only if it is a hinge or a slide", attribute, title_of(given.own())),
        "name another joint");
  }

  /// A <general> with a fixed gain, no bias and no dynamics is a motor too, and is how MuJoCo saves one. Nothing, for
  /// any other actuator.
  static std::optional<double> gain_of(const Attributes& given) {
    std::vector<Element> generals;  // since the last <motor>, which resets what they set
    bool is_motor = true;
    for (const Element& layer : given.layers()) {
      if (layer.tag() == "general") {
        generals.push_back(layer);
        continue;
      }
      generals.clear();
      is_motor = layer.tag() == "motor";
    }
    const Attributes law(generals);
    const auto is = [&](const char* attribute, const char* value) {
      return !law.has(attribute) || law.text(attribute) == value;
    };
    if (!is_motor || !is("dyntype", "none") || !is("gaintype", "fixed") || !is("biastype", "none")) return std::nullopt;
    return law.leading("gainprm", {1, 0, 0, 0, 0, 0, 0, 0, 0, 0})[0];
  }

  [[nodiscard]] bool is_switched_off(const Attributes& given) const {
    constexpr std::size_t groups = 31;
    const std::vector<double> off =
        document_.settings("option").leading("actuatorgroupdisable", std::vector<double>(groups, -1));
    const double group = given.number("group", 0);
    return !is_enabled(document_, "actuation") || (group >= 0 && std::ranges::count(off, group) > 0);
  }

  void add_motor(const Attributes& given) {
    const Element& element = given.own();
    const std::string title = "the actuator, " + title_of(element) + ",";
    for (const char* effect : {"damping", "armature"})
      given.refuse(effect, "give it to the joint, times the square of the gear");
    if (is_switched_off(given)) return element.warn(title + " is switched off, and is left out");
    const std::optional<double> gain = gain_of(given);
    if (!gain) throw refusal(element, title + " which is no motor,", "a force on the joint");
    given.refuse("delay", "remove it");
    for (const char* other : {"tendon", "cranksite", "slidersite", "refsite", "body"}) {
      if (given.has(other)) throw refusal(element, fmt::format("the '{}' of {}", other, title), "a force");
    }
    for (const Element& layer : given.layers()) {
      if (layer.tag() != "motor" && layer.tag() != "general") continue;
      check_attributes(layer,
                       "name class group ctrllimited forcelimited actlimited ctrlrange forcerange actrange "
                       "lengthrange gear cranklength user joint jointinparent site actdim actearly dyntype gaintype "
                       "biastype dynprm gainprm biasprm damping armature delay nsample interp");
    }
    RobotFile::Motor motor = transmission_of(given);
    motor.span = element.span();
    motor.gain = decimal(*gain);
    if (is_enabled(document_, "clampctrl")) motor.input_range = range_of(document_, given, "ctrlrange", "ctrllimited");
    motor.force_range = range_of(document_, given, "forcerange", "forcelimited");
    if (given.has("name")) {
      motor.name = given.text("name");
      if (!motor_names_.insert(motor.name).second)
        throw element.error(fmt::format("there is an actuator '{}' already", motor.name), "rename one", "name");
    }
    robot_.motors.push_back(std::move(motor));
  }

  /// The motor's link and gear, and the name that it has if it gives none.
  [[nodiscard]] RobotFile::Motor transmission_of(const Attributes& given) const {
    const std::array<const char*, 3> targets = {"joint", "jointinparent", "site"};
    const auto is_given = [&](const char* target) { return given.has(target); };
    if (std::ranges::count_if(targets, is_given) != 1)
      throw given.own().error(title_of(given.own()) + " must act on one thing", "give it either a 'joint' or a 'site'");
    RobotFile::Motor motor;
    motor.name = given.text(*std::ranges::find_if(targets, is_given)) + "_motor";
    std::vector<double> gear = given.leading("gear", {1, 0, 0, 0, 0, 0});
    motor.on_link = given.has("site");
    if (motor.on_link) {
      const auto& [link, site] = bodies_.named("site", given, "site");
      const Vector3d force = site.R * Vector3d(gear.data());
      motor.link = link;
      algebra::append(motor.gear, decimals(force));
      algebra::append(motor.gear, decimals(Vector3d(site.R * Vector3d(&gear[3]) + site.at.cross(force))));
      return motor;
    }
    motor.link =
        given.has("joint") ? bodies_.named("joint", given, "joint").link : simple_joint(given, "jointinparent");
    motor.gear.resize(gear.size());
    std::ranges::transform(gear, motor.gear.begin(), decimal);
    return motor;
  }

  const Document& document_;
  const Bodies& bodies_;
  const std::vector<std::string>& ignored_;
  RobotFile& robot_;
  std::set<std::string> motor_names_;
};

}  // namespace

RobotFile read(const Element& root, model::Model& model, const text::Notify& notify,
               const std::vector<std::string>& ignored) {
  const Document document(root, model, notify);
  check_sections(document);
  const Bodies bodies(document, model);
  RobotFile robot{bodies.links(), {}, {}, {}, {}};
  Fittings(document, bodies, ignored, robot).read(model.sources);
  const Attributes option = document.settings("option");
  if (option.has("gravity")) robot.gravity = decimals(vector_in(option, "gravity"));
  if (!is_enabled(document, "gravity")) robot.gravity = algebra::Vec3{};

  std::set<std::string> told;
  warn_of_idle(document.root(), told);
  const std::string path = model.sources.name(root.span().source);
  if (bodies.has_ground() || !document.sections("contact").empty())
    notify(fmt::format("note: the collisions and <contact>s of '{}' are left out", path));
  return robot;
}

}  // namespace appell::language::mjcf
