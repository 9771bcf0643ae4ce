#include "language/robot_file.h"

#include "language/mjcf.h"

namespace appell::language {

RobotFile read_robot_file(text::DataFile file, model::Model& model, const text::Notify& notify,
                          const std::vector<std::string>& ignored) {
  const text::Xml xml(std::move(file), {"robot", "mujoco"}, model.sources, notify);
  if (xml.root().tag() == "mujoco") return mjcf::read(xml.root(), model, notify, ignored);
  return {urdf::read(xml.root(), model, ignored), {}, {}, {}, {}};
}

algebra::Exprs gravity_of(const RobotFile& robot) {
  const algebra::Vec3 g = robot.gravity.value_or(algebra::Vec3{0, 0, algebra::number(algebra::Rational(-981, 100))});
  return {g.begin(), g.end()};
}

}  // namespace appell::language
