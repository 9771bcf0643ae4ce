#include "language/urdf_closures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace appell::language::urdf {
namespace {

using Element = text::Xml::Element;

bool joins_links(const std::string& tag) {
  if (tag == "joint" || tag == "passive_joint") return false;
  return tag.ends_with("joint") || tag.ends_with("constraint") || tag.ends_with("closure") ||
         tag.starts_with("drake:linear_");
}

bool joins_links_in_gazebo(const Element& element) {
  if (element.tag() == "plugin") return element.find("name").value_or("").ends_with("DetachableJoint");
  return element.tag() == "joint" && !(element.children("parent").empty() && element.children("child").empty());
}

std::vector<Element> closures_of(const Element& robot) {
  std::vector<Element> closures;
  for (const Element& block : robot.children()) {
    const std::string tag = block.tag();
    if (joins_links(tag)) closures.push_back(block);
    for (const Element& inner : block.children()) {
      if (tag == "gazebo" && joins_links_in_gazebo(inner)) closures.push_back(inner);
      if (tag != "mujoco" || inner.tag() != "equality") continue;
      for (const Element& equality : inner.children()) closures.push_back(equality);
    }
  }
  return closures;
}

std::string closure_name(const Element& closure) {
  const std::string name = closure.find("name").value_or("");
  return name.empty() ? closure.tag() : name;
}

}  // namespace

void refuse_closures(const Element& robot, const std::vector<std::string>& ignored) {
  const std::vector<Element> closures = closures_of(robot);
  std::set<std::string> names;
  for (const Element& closure : closures) names.insert(closure_name(closure));
  for (const std::string& name : ignored) {
    if (names.contains(name)) continue;
    throw Error(fmt::format("the robot has no loop closure '{}' to ignore", name),
                text::suggestion(name, {names.begin(), names.end()}, "take it out of 'ignore'"));
  }
  const std::set<std::string> left_out(ignored.begin(), ignored.end());
  for (const Element& closure : closures) {
    if (left_out.contains(closure_name(closure))) continue;
    const std::string quoted = fmt::format("\"{}\"", fmt::join(names, "\", \""));
    throw closure.error(
        fmt::format("the <{}> '{}' joins links for another program, and the motion would be wrong without it",
                    closure.tag(), closure_name(closure)),
        fmt::format("leave it out with import robot(file = …, ignore = {}), and close the loop in the model, as with "
                    "a constraint",
                    names.size() == 1 ? quoted : "[" + quoted + "]"));
  }
}

}  // namespace appell::language::urdf
