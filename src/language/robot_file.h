// What a URDF or an MJCF file holds. Only the latter has more than a tree of links.
#pragma once

#include "language/urdf.h"

namespace appell::language {

struct RobotFile {
  /// A point of one link stays at a point of another. Each is in its link's axes.
  struct Pin {
    std::string name;
    text::Span span;
    std::array<int, 2> links{};
    std::array<algebra::Vec3, 2> points;
  };

  /// The joint of one link is a polynomial in that of another, or a constant. Each counts from its `zero`.
  struct Coupling {
    std::string name;
    text::Span span;
    int follower = 0;
    std::optional<int> leader;
    algebra::Exprs coefficients;  ///< from the constant up
  };

  /// Its force is `gain` × its input. It exerts `gear` × that force on the rates of a link's joint; or if it is
  /// `on_link`, as a force at the link's origin and a torque, both in the link's axes.
  struct Motor {
    std::string name;
    text::Span span;
    int link = 0;
    bool on_link = false;
    algebra::Exprs gear;
    algebra::Expr gain = 1;
    urdf::Range input_range, force_range;
  };

  urdf::Robot links;
  std::vector<Pin> pins;
  std::vector<Coupling> couplings;
  std::vector<Motor> motors;
  std::optional<algebra::Vec3> gravity;  ///< if the file states it
};

/// Tells the format by the outermost tag. Adds the file to the model's sources. `ignored` names what to leave out,
/// though it would change the motion.
RobotFile read_robot_file(text::DataFile file, model::Model& model, const text::Notify& notify,
                          const std::vector<std::string>& ignored = {});

/// The gravity of a file that is given in place of a model: its own, or else the Earth's along −z.
algebra::Exprs gravity_of(const RobotFile& robot);

}  // namespace appell::language
