// Sparse matrices over the nodes of a mesh.
#pragma once

#include <memory>

#include "flexible/matrix.h"

namespace appell::flexible {

/// Which nodes share a cell: the neighbours of node a, itself among them, rise from starts[a] to starts[a + 1].
struct NodeAdjacency {
  NodeAdjacency() = default;
  /// If `upper`, only those from a on.
  NodeAdjacency(int nodes, const std::vector<std::vector<int>>& cells, bool upper);

  [[nodiscard]] int nodes() const { return static_cast<int>(starts.size()) - 1; }
  [[nodiscard]] std::size_t entry(int a, int b) const;

  std::vector<std::size_t> starts = {0};
  std::vector<int> neighbours;
};

/// Each entry of the graph holds a 3 × 3 block, by rows; or one number, which stands for that times the identity.
struct Sparse {
  Sparse(std::shared_ptr<const NodeAdjacency> adjacency, int entry_size)
      : adjacency(std::move(adjacency)),
        entry_size(entry_size),
        values(this->adjacency->neighbours.size() * entry_size) {}

  [[nodiscard]] int rows() const { return 3 * adjacency->nodes(); }
  /// The rows and columns of these nodes, which rise.
  [[nodiscard]] Sparse part(const std::vector<int>& nodes) const;

  std::shared_ptr<const NodeAdjacency> adjacency;
  int entry_size;  ///< 9 or 1
  std::vector<double> values;
};

Matrix product(const Sparse& A, const Matrix& fields);

}  // namespace appell::flexible
