#include "flexible/sparse.h"

#include <algorithm>
#include <array>

namespace appell::flexible {
namespace {

/// Lanczos's method does this several times a step, so the sums stay in registers.
Matrix scalar_times_field(const Sparse& A, const Matrix& field) {
  const NodeAdjacency& adjacency = *A.adjacency;
  Matrix result = Matrix::Zero(A.rows(), 1);
  for (int a = 0; a < adjacency.nodes(); ++a) {
    double x = 0, y = 0, z = 0;
    for (std::size_t e = adjacency.starts[a]; e < adjacency.starts[a + 1]; ++e) {
      const double* u = field.row(3 * adjacency.neighbours[e]).data();
      x += A.values[e] * u[0];
      y += A.values[e] * u[1];
      z += A.values[e] * u[2];
    }
    std::ranges::copy(std::array{x, y, z}, result.row(3 * a).data());
  }
  return result;
}

}  // namespace

NodeAdjacency::NodeAdjacency(int nodes, const std::vector<std::vector<int>>& cells, bool upper) {
  std::vector<std::vector<const std::vector<int>*>> cells_at(nodes);
  for (const std::vector<int>& cell : cells) {
    for (const int node : cell) cells_at[node].push_back(&cell);
  }
  std::vector<int> seen_from(nodes, -1);
  for (int a = 0; a < nodes; ++a) {
    for (const std::vector<int>* cell : cells_at[a]) {
      for (const int b : *cell) {
        if (seen_from[b] != a && (b >= a || !upper)) neighbours.push_back(b);
        seen_from[b] = a;
      }
    }
    std::sort(neighbours.data() + starts.back(), neighbours.data() + neighbours.size());
    starts.push_back(neighbours.size());
  }
}

std::size_t NodeAdjacency::entry(int a, int b) const {
  return std::lower_bound(neighbours.data() + starts[a], neighbours.data() + starts[a + 1], b) - neighbours.data();
}

Sparse Sparse::part(const std::vector<int>& nodes) const {
  std::vector<int> place(adjacency->nodes(), -1);
  for (int k = 0; k < std::ssize(nodes); ++k) place[nodes[k]] = k;
  const auto kept = std::make_shared<NodeAdjacency>();
  Sparse result(kept, entry_size);
  result.values.reserve(values.size());
  for (const int a : nodes) {
    for (std::size_t e = adjacency->starts[a]; e < adjacency->starts[a + 1]; ++e) {
      if (place[adjacency->neighbours[e]] < 0) continue;
      kept->neighbours.push_back(place[adjacency->neighbours[e]]);
      result.values.insert(result.values.end(), values.data() + e * entry_size, values.data() + (e + 1) * entry_size);
    }
    kept->starts.push_back(kept->neighbours.size());
  }
  return result;
}

Matrix product(const Sparse& A, const Matrix& fields) {
  if (A.entry_size == 1 && fields.cols() == 1) return scalar_times_field(A, fields);
  const NodeAdjacency& adjacency = *A.adjacency;
  const int count = fields.cols();
  Matrix result = Matrix::Zero(A.rows(), count);
  for (int a = 0; a < adjacency.nodes(); ++a) {
    for (std::size_t e = adjacency.starts[a]; e < adjacency.starts[a + 1]; ++e) {
      const int b = adjacency.neighbours[e];
      if (A.entry_size == 1) {
        Eigen::VectorXd::Map(result.row(3 * a).data(), 3 * count) +=
            A.values[e] * Eigen::VectorXd::Map(fields.row(3 * b).data(), 3 * count);
        continue;
      }
      const double *block = &A.values[9 * e], *x = fields.row(3 * b).data(), *y = x + count, *z = y + count;
      for (int i = 0; i < 3; ++i, block += 3) {
        const double u = block[0], v = block[1], w = block[2];
        double* sum = result.row(3 * a + i).data();
        for (int k = 0; k < count; ++k) sum[k] += u * x[k] + v * y[k] + w * z[k];
      }
    }
  }
  return result;
}

}  // namespace appell::flexible
