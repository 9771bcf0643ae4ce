// The basis of Craig and Bampton (1968): six static shapes for each rigid face, and the slowest vibrations with the
// root and the faces held. It is then mixed into the modes of the reduced body, held at its root alone.
#pragma once

#include "flexible/assembly.h"
#include "flexible/solid.h"

namespace appell::flexible {

/// Hears what a reduction is about to do.
using Progress = std::function<void(const std::string&)>;

struct Basis {
  Matrix modes;  ///< Φ
  std::vector<double> masses, stiffnesses;
  Matrix face_motions;   ///< six rows for each face: how each mode moves its centroid, and turns it
  Matrix residuals;      ///< the static response to each load, less its part in the modes
  Matrix own_residuals;  ///< likewise to each mode's inertia
};

/// `centroids` are those of the task's faces.
Basis craig_bampton(const Mesh& mesh, const SolidTask& task, const Assembly& assembly,
                    const std::vector<Point>& centroids, const Matrix& loads, const Progress& progress);

}  // namespace appell::flexible
