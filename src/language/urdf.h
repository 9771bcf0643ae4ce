// A robot as its URDF states it (http://wiki.ros.org/urdf/XML), checked to be one tree.
#pragma once

#include "model/model.h"
#include "text/xml.h"

namespace appell::language::urdf {

using algebra::Expr;
using algebra::Mat3;
using algebra::Vec3;

struct Pose {
  Vec3 at;
  model::Rotation rotate;
};

/// A joint's value is multiplier × that of the leader + offset.
struct Mimic {
  int leader = 0;  ///< the link whose joint leads, which itself mimics none
  Expr multiplier = 1, offset;
};

/// The least and the most of a value, if it has such bounds.
using Range = std::optional<std::array<Expr, 2>>;

struct Joint {
  enum class Type { fixed, revolute, prismatic, planar, floating, spherical };

  std::string name;
  text::Span span;
  Type type = Type::fixed;
  Pose origin;             ///< in the parent link
  Vec3 axis{1, 0, 0};      ///< of unit length, in the joint's own axes; of a planar joint, the plane's normal
  Expr damping, friction;  ///< the latter is dry
  Range range;             ///< between its stops; of a spherical joint, the most is that of the angle it turns by
  std::optional<Mimic> mimic;

  // Only MJCF states these:
  Expr armature;         ///< an inertia on each of its rates
  Expr stiffness, rest;  ///< of its spring, and the value at which that is slack
  Expr zero;             ///< its value in the pose of `origin`, at which it starts
  Pose start;            ///< of a floating joint
  Range motor_range;     ///< of all that motors exert on it
};

struct Link {
  std::string name;
  text::Span span;
  int parent = -1;
  Joint joint;  ///< to its parent; the root's is fixed, and has no name
  model::Body body;
  std::vector<model::Shape> shapes;
  std::vector<model::Shape> hulls = {};  ///< what it collides with. A faulty one stands there as a mesh
};

/// The root first, then depth first, with a link's children in the order of their joints in the file.
using Robot = std::vector<Link>;

/// Adds the meshes to the model's files. Bodies and shapes have no frame yet. `ignored` names the loop closures to
/// leave out.
Robot read(const text::Xml::Element& robot, model::Model& model, const std::vector<std::string>& ignored);

}  // namespace appell::language::urdf
