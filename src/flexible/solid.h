// A meshed solid, reduced by Craig and Bampton's method to a few coordinates η: for a density and a Young's modulus
// of 1, since those only rescale it. Everything is in the body's axes.
#pragma once

#include <memory>
#include <optional>

#include "flexible/mesh.h"
#include "flexible/quadratic.h"

namespace appell::flexible {

/// Names are keys of `Mesh::sets`.
struct SolidTask {
  double poisson = 0;
  std::string root;
  int modes = 0;
  std::vector<std::string> faces;  ///< rigid, with six coordinates each
  std::vector<std::string> tractions, pressures;
  std::vector<Point> points = {};  ///< within the mesh, at which forces act
};

/// Its modes are those of the reduced body clamped at its root, the slowest first, each with a peak displacement of 1.
/// There are `modes` and six for each face; or more, so as not to split modes of one frequency; or all that the mesh
/// has.
struct ReducedSolid {
  struct Face {
    Quadratic3 position, turn;  ///< of its area centroid, and its rotation vector
  };
  /// A uniform traction does the work of its resultant at `centre`, the mean position of the face's points.
  struct Traction {
    double area = 0;
    Quadratic3 centre;
  };
  /// A pressure of 1 along the undeformed inward normal n: ∫ n dA, ∫ r × n dA to first degree, and ∫ n·r dA.
  struct Pressure {
    Point force{};
    Quadratic3 moment;
    Quadratic work;
  };

  double volume = 0;
  Quadratic3 com;
  std::array<Quadratic3, 3> moments;  ///< [j][i] is ∫ X_j r_i dV
  Inertia inertia;
  std::vector<double> stiffnesses;
  std::vector<double> turns;  ///< the greatest turn of a cell in each mode
  Truncation truncation;      ///< for the shifts along the axes, the turns about them, and each mode
  std::vector<Face> faces;
  std::vector<Traction> tractions;
  std::vector<Pressure> pressures;
  std::vector<Quadratic3> points;  ///< where the task's have moved to
  /// The modes; then the static response, less its part in the modes, to: the body forces e_i; the body forces X_j e_i,
  /// at 3 i + j; a traction e_i on each of the tractions' faces; a pressure of 1 on each of the pressures'; and a
  /// force e_i at each of the points.
  std::shared_ptr<const model::Fields> fields;
};

/// Takes the result from the cache where it can. `notify` gets the progress of a long reduction.
/// Throws errors that have no place yet.
ReducedSolid reduce(const Mesh& mesh, const SolidTask& task, const text::Notify& notify);

/// Of the volume.
Point centroid(const Mesh& mesh);

/// The nodes of the cell that holds the point, with the weights that interpolate there; nothing outside the mesh.
std::optional<std::vector<std::pair<int, double>>> locate(const Mesh& mesh, const Point& point);

}  // namespace appell::flexible
