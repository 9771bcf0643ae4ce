// A mechanism as MuJoCo's XML states it (https://mujoco.readthedocs.io/en/stable/XMLreference.html).
#pragma once

#include "language/robot_file.h"

namespace appell::language::mjcf {

/// The first link is the world. `ignored` names the equalities, tendons and actuators to leave out.
RobotFile read(const text::Xml::Element& root, model::Model& model, const text::Notify& notify,
               const std::vector<std::string>& ignored);

}  // namespace appell::language::mjcf
