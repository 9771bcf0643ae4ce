// URDF has only trees, so other programs join links by elements of their own: Gazebo's <joint>, Drake's constraints and
// bushings, and MuJoCo's <equality>.
#pragma once

#include "text/xml.h"

namespace appell::language::urdf {

/// Throws at the first such element that `ignored` does not name. One without a name goes by its tag.
void refuse_closures(const text::Xml::Element& robot, const std::vector<std::string>& ignored);

}  // namespace appell::language::urdf
