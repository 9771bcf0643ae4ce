#include "flexible/craig_bampton.h"

#include <algorithm>

#include "flexible/support.h"
#include "flexible/vibration.h"

namespace appell::flexible {
namespace {

constexpr double equal_squares = 1e-8;     // of frequencies that only rounding parts
constexpr double equal_components = 1e-6;  // of a field, of which the first gives it its sign

Matrix gathered(const Matrix& fields, const std::vector<int>& nodes) {
  Matrix part = Matrix::Zero(3 * static_cast<int>(nodes.size()), fields.cols());
  for (int a = 0; a < std::ssize(nodes); ++a) part.middleRows(3 * a, 3) = fields.middleRows(3 * nodes[a], 3);
  return part;
}

void scatter(Matrix& fields, const Matrix& part, const std::vector<int>& nodes) {
  for (int a = 0; a < std::ssize(nodes); ++a) fields.middleRows(3 * nodes[a], 3) = part.middleRows(3 * a, 3);
}

/// Each face's nodes moved along each axis, and turned about each.
Matrix rigid_motions(const Mesh& mesh, const SolidTask& task, const std::vector<Point>& centroids) {
  Matrix motions = Matrix::Zero(3 * static_cast<int>(mesh.nodes.size()), 6 * static_cast<int>(centroids.size()));
  for (int face = 0; face < std::ssize(centroids); ++face) {
    for (const int node : mesh.sets.at(task.faces[face]).nodes) {
      const Point r = difference(mesh.nodes[node], centroids[face]);
      for (int i = 0; i < 3; ++i) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        double* row = motions.row(3 * node + i).data();
        row[6 * face + i] = 1;
        row[6 * face + 3 + j] = r[k];
        row[6 * face + 3 + k] = -r[j];
      }
    }
  }
  return motions;
}

/// Any mixture of the modes of one frequency is a mode. Takes those that keep to the axes, so that a symmetric body
/// keeps its zeros and its coordinates do not depend on rounding.
void align_twins(Vibrations& mixtures, const Matrix& shapes) {
  const int n = mixtures.shapes.cols();
  for (int first = 0, count = 1; first < n; first += count) {
    count = 1;
    while (first + count < n && mixtures.squares[first + count] < (1 + equal_squares) * mixtures.squares[first])
      ++count;
    if (count == 1) continue;
    const Matrix twins = mixtures.shapes.middleCols(first, count);
    Matrix weighted = shapes * twins;
    for (int row = 0; row < weighted.rows(); ++row) weighted.row(row) *= 3 - row % 3;
    mixtures.shapes.middleCols(first, count) = twins * principal_axes(weighted.transpose() * weighted);
  }
}

/// The greatest displacement of each field, with the sign of the first of its greatest components.
std::vector<double> peaks(const Matrix& fields) {
  std::vector<double> sizes(fields.cols()), leading(fields.cols());
  for (int row = 0; row < fields.rows(); row += 3) {
    for (int k = 0; k < fields.cols(); ++k) {
      const Point u = {fields(row, k), fields(row + 1, k), fields(row + 2, k)};
      sizes[k] = std::max(sizes[k], length(u));
      for (const double component : u)
        leading[k] = std::abs(component) > (1 + equal_components) * std::abs(leading[k]) ? component : leading[k];
    }
  }
  for (int k = 0; k < fields.cols(); ++k) sizes[k] = std::copysign(sizes[k], leading[k]);
  return sizes;
}

/// The shapes end with the static ones.
Basis diagonalized(const Assembly& assembly, const Matrix& shapes, int statics) {
  const Matrix K = shapes.transpose() * product(assembly.stiffness(), shapes),
               M = shapes.transpose() * product(assembly.mass(), shapes);
  Vibrations vibrations = dense_vibrations(K, M);
  align_twins(vibrations, shapes);
  Matrix& mixtures = vibrations.shapes;
  const int n = mixtures.rows();
  const std::vector<double> sizes = peaks(shapes * mixtures);
  for (int k = 0; k < n; ++k) mixtures.col(k) /= sizes[k];

  Basis basis{shapes * mixtures, {}, {}, mixtures.bottomRows(statics), {}, {}};
  const Matrix masses = mixtures.transpose() * M * mixtures;
  for (int k = 0; k < n; ++k) {
    basis.masses.push_back(masses(k, k));
    basis.stiffnesses.push_back(1 / (sizes[k] * sizes[k]));
    if (!std::isnormal(masses(k, k) * basis.stiffnesses[k]) || masses(k, k) < 0) refuse_stiffness();
  }
  return basis;
}

}  // namespace

Basis craig_bampton(const Mesh& mesh, const SolidTask& task, const Assembly& assembly,
                    const std::vector<Point>& centroids, const Matrix& loads, const Progress& progress) {
  const std::vector<int> interior = interior_nodes(mesh, task);
  Matrix statics = rigid_motions(mesh, task, centroids), vibrations(loads.rows(), 0);
  std::unique_ptr<Factor> factor;
  const auto response = [&](const Matrix& forces) {
    Matrix fields = Matrix::Zero(forces.rows(), forces.cols());
    if (factor) scatter(fields, factor->solve(gathered(forces, interior)), interior);
    return fields;
  };
  if (!interior.empty()) {
    progress("factorizing its stiffness");
    const Sparse K = assembly.stiffness().part(interior);
    factor = factorize(K);
    statics -= response(product(assembly.stiffness(), statics));
    progress("finding its modes");
    const Matrix found = slowest_vibrations(K, assembly.mass().part(interior), *factor, task.modes);
    vibrations.setZero(loads.rows(), found.cols());
    scatter(vibrations, found, interior);
  }
  Basis basis = diagonalized(assembly, beside(vibrations, statics), statics.cols());

  // What the faces' motion would add to the responses lies in the modes.
  const Matrix elastic = product(assembly.stiffness(), basis.modes);
  const auto residuals = [&](const Matrix& forces) -> Matrix {
    const Matrix responses = response(forces);
    Matrix shares = elastic.transpose() * responses;
    for (int k = 0; k < shares.rows(); ++k) shares.row(k) /= basis.stiffnesses[k];
    return responses - basis.modes * shares;
  };
  basis.residuals = residuals(loads);
  // With no face the modes are the mesh's own, and each is the whole response to its inertia.
  basis.own_residuals = centroids.empty() ? Matrix(Matrix::Zero(basis.modes.rows(), basis.modes.cols()))
                                          : residuals(product(assembly.mass(), basis.modes));
  return basis;
}

}  // namespace appell::flexible
