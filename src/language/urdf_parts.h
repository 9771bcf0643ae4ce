// The numbers, poses and visuals of a URDF. Numbers are exact, so that zeros and ones fold away.
#pragma once

#include "language/urdf.h"
#include "language/urdf_meshes.h"
#include "text/xml.h"

namespace appell::language::urdf {

using Element = text::Xml::Element;

/// The attribute must be there, unless there is an `otherwise`.
Expr scalar(const Element& element, const char* attribute, std::optional<Expr> otherwise = std::nullopt);
/// The element's <origin>: a shift, and a quaternion or rotz(yaw)*roty(pitch)*rotx(roll). An angle within 1e-15 of a
/// multiple of π/2 is that multiple.
Pose origin_of(const Element& element);
/// The joint's <axis>, brought to unit length.
Vec3 axis_of(const Element& joint);

class Visuals {
 public:
  Visuals(const Element& robot, MeshFinder& meshes);

  /// No motion depends on a visual, so a faulty one is left out with a warning.
  [[nodiscard]] std::vector<model::Shape> of(const Element& link) const;
  /// Its <collision>s. Only a contact needs them, so a faulty one is kept as a mesh, which no contact takes.
  [[nodiscard]] std::vector<model::Shape> hulls_of(const Element& link) const;

 private:
  [[nodiscard]] model::Shape shape(const Element& visual) const;

  MeshFinder& meshes_;
  std::map<std::string, Element> colours_;  // by the name of their material
};

}  // namespace appell::language::urdf
