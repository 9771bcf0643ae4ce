// The elements of a mesh taken together, with a density and a Young's modulus of 1, and with nothing held.
#pragma once

#include "flexible/element.h"
#include "flexible/sparse.h"

namespace appell::flexible {

class Assembly {
 public:
  Assembly(const Mesh& mesh, double poisson);

  [[nodiscard]] const Sparse& stiffness() const { return stiffness_; }
  [[nodiscard]] const Sparse& mass() const { return mass_; }

  /// Six rows for each node: the mean over the cells that meet there.
  [[nodiscard]] Matrix nodal_stresses(const Matrix& fields) const;
  /// For each field u, Φᵀ K_σ(u) Φ = ∫ σ(u)_ij ∂_i Φ · ∂_j Φ.
  [[nodiscard]] std::vector<Matrix> stiffening(const Matrix& fields, const Matrix& modes) const;

 private:
  void add(int cell);
  /// Adds rows for the cells' inner functions, as if those were nodes.
  [[nodiscard]] Matrix completed(const Matrix& fields) const;
  /// K_σ of each field, as the half whose sum with its transpose is the whole.
  [[nodiscard]] std::vector<Sparse> initial_stress(const Matrix& fields,
                                                   const std::shared_ptr<const NodeAdjacency>& upper) const;

  const Mesh& mesh_;
  Material material_;
  Sparse stiffness_, mass_;
  int place_count_;
  std::vector<std::vector<int>> places_;  // of each cell's shape functions in completed fields
  std::vector<Matrix> condensed_;         // each cell's inner amplitudes, from its nodes' displacements
};

}  // namespace appell::flexible
