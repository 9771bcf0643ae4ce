// The mass and the looks of an MJCF file's bodies.
#pragma once

#include "language/enclosure.h"
#include "language/mjcf_poses.h"
#include "language/urdf_meshes.h"

namespace appell::language::mjcf {

/// An element of a body, and where the <frame>s around it put it there.
struct Part {
  Attributes given;
  Placement frame;
};

/// In a body's axes.
struct Mass {
  double mass = 0;
  Vector3d centre = Vector3d::Zero();
  Matrix3d inertia = Matrix3d::Zero();  ///< about the centre
};

class Geoms {
 public:
  Geoms(const Document& document, const model::Model& model);

  /// That of the <inertial> or the geoms, and within the bounds, as the <compiler> says. A body with neither has the
  /// centre `bare`.
  Mass mass_of(const std::optional<Part>& inertial, const std::vector<Part>& geoms, const Vector3d& bare);
  /// No motion depends on them, so a faulty one is left out with a warning.
  std::vector<model::Shape> shapes_of(const std::vector<Part>& geoms);
  /// What no contact can take stands there as a mesh.
  model::Shape hull_of(const Part& geom);

 private:
  [[nodiscard]] Mass stated_mass(const Part& inertial) const;
  Mass geom_mass(const Part& geom);
  [[nodiscard]] Mass bounded(Mass mass) const;
  [[nodiscard]] const Attributes& mesh_of(const Attributes& geom) const;
  /// From the folder of the main file.
  [[nodiscard]] std::string file_of(const Attributes& mesh) const;
  const Enclosure& mesh_solid(const Attributes& geom);
  void add_shapes(const Part& geom, std::vector<model::Shape>& shapes);

  const model::Model& model_;
  std::string path_;  // of the main file
  Attributes compiler_;
  Angles angles_;
  urdf::MeshFinder finder_;
  std::map<std::string, Attributes> meshes_, materials_;
  std::map<std::string, Enclosure> solids_;  // of the meshes that have been weighed
};

}  // namespace appell::language::mjcf
