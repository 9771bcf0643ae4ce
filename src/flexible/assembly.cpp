#include "flexible/assembly.h"

#include <algorithm>

namespace appell::flexible {
namespace {

std::vector<std::vector<int>> nodes_by_cell(const Mesh& mesh) {
  std::vector<std::vector<int>> lists;
  lists.reserve(mesh.cells.size());
  for (const Cell& cell : mesh.cells) lists.push_back(cell.nodes);
  return lists;
}

/// Eliminates the rows from `kept` on, which bear no load. Returns their unknowns in terms of the others.
Matrix condense(Matrix& K, int kept) {
  const Eigen::Index rest = K.rows() - kept;
  const Matrix coupling = -K.bottomLeftCorner(rest, kept);
  Matrix response = solve_positive(K.bottomRightCorner(rest, rest), coupling);
  K.topLeftCorner(kept, kept) -= coupling.transpose() * response;
  return response;
}

/// Adds ∇N_a · σ ∇N_b dV to a row for each b ≤ a, with a column for each stress.
void add_initial_stress(Matrix& pairs, int functions, const Element::Sample& sample, const Matrix& stress) {
  constexpr std::array<std::array<int, 3>, 3> component = {{{0, 3, 5}, {3, 1, 4}, {5, 4, 2}}};
  Matrix traction = Matrix::Zero(3, stress.cols());
  for (int a = 0, pair = 0; a < functions; ++a) {
    traction.setZero();
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j)
        traction.row(i) += sample.volume * sample.gradients[a][j] * stress.row(component[i][j]);
    }
    for (int b = 0; b <= a; ++b) {
      const auto [u, v, w] = sample.gradients[b];
      pairs.row(pair++) += u * traction.row(0) + v * traction.row(1) + w * traction.row(2);
    }
  }
}

}  // namespace

Assembly::Assembly(const Mesh& mesh, double poisson)
    : mesh_(mesh),
      material_(poisson),
      stiffness_(std::make_shared<NodeAdjacency>(static_cast<int>(mesh.nodes.size()), nodes_by_cell(mesh), false), 9),
      mass_(stiffness_.adjacency, 1),
      place_count_(stiffness_.adjacency->nodes()),
      places_(nodes_by_cell(mesh)),
      condensed_(mesh.cells.size()) {
  for (int cell = 0; cell < std::ssize(mesh.cells); ++cell) add(cell);
}

void Assembly::add(int cell) {
  const std::vector<int>& nodes = mesh_.cells[cell].nodes;
  const int count = static_cast<int>(nodes.size());
  const Element element(mesh_, cell);
  const Matrix M = cell_mass(mesh_, cell);
  Matrix K = element.stiffness(material_);
  if (element.functions > count) condensed_[cell] = condense(K, 3 * count);
  for (int a = count; a < element.functions; ++a) places_[cell].push_back(place_count_++);
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < count; ++b) {
      const std::size_t entry = mass_.adjacency->entry(nodes[a], nodes[b]);
      mass_.values[entry] += M(a, b);
      for (int k = 0; k < 9; ++k) stiffness_.values[9 * entry + k] += K(3 * a + k / 3, 3 * b + k % 3);
    }
  }
}

Matrix Assembly::completed(const Matrix& fields) const {
  Matrix all = Matrix::Zero(3 * place_count_, fields.cols());
  all.topRows(fields.rows()) = fields;
  for (std::size_t cell = 0; cell < places_.size(); ++cell) {
    const Matrix& response = condensed_[cell];
    for (int i = 0; i < response.rows(); ++i) {
      auto amplitude = all.row(3 * places_[cell][response.cols() / 3] + i);
      for (int j = 0; j < response.cols(); ++j)
        amplitude += response(i, j) * fields.row(3 * places_[cell][j / 3] + j % 3);
    }
  }
  return all;
}

Matrix Assembly::nodal_stresses(const Matrix& fields) const {
  std::vector<int> shares(mesh_.nodes.size());
  for (const Cell& cell : mesh_.cells) {
    for (const int node : cell.nodes) ++shares[node];
  }
  const Matrix all = completed(fields);
  Matrix means = Matrix::Zero(2 * fields.rows(), fields.cols());
  for (int cell = 0; cell < std::ssize(places_); ++cell) {
    const Element element(mesh_, cell);
    const Matrix& to_nodes = element.rule.to_nodes;
    for (int q = 0; q < to_nodes.cols(); ++q) {
      const Matrix stress = element.stress(element.samples[q], material_, all, places_[cell]);
      for (int a = 0; a < to_nodes.rows(); ++a) {
        const int node = places_[cell][a];
        means.middleRows(6 * node, 6) += to_nodes(a, q) / shares[node] * stress;
      }
    }
  }
  return means;
}

std::vector<Sparse> Assembly::initial_stress(const Matrix& fields,
                                             const std::shared_ptr<const NodeAdjacency>& upper) const {
  const Matrix all = completed(fields);
  std::vector<Sparse> halves(fields.cols(), Sparse(upper, 1));
  for (int cell = 0; cell < std::ssize(places_); ++cell) {
    const Element element(mesh_, cell);
    const std::vector<int>& places = places_[cell];
    Matrix pairs = Matrix::Zero(element.functions * (element.functions + 1) / 2, fields.cols());
    for (const Element::Sample& sample : element.samples)
      add_initial_stress(pairs, element.functions, sample, element.stress(sample, material_, all, places));
    for (int a = 0, pair = 0; a < element.functions; ++a) {
      for (int b = 0; b <= a; ++b, ++pair) {
        const std::size_t entry = upper->entry(std::min(places[a], places[b]), std::max(places[a], places[b]));
        for (int k = 0; k < fields.cols(); ++k) halves[k].values[entry] += (a == b ? 0.5 : 1) * pairs(pair, k);
      }
    }
  }
  return halves;
}

// K_σ has one number for each pair of nodes, so the work that grows with the modes is done by node, not by Gauss point.
std::vector<Matrix> Assembly::stiffening(const Matrix& fields, const Matrix& modes) const {
  constexpr int batch = 24;  // bounds the memory
  const auto upper = std::make_shared<const NodeAdjacency>(place_count_, places_, true);
  const Matrix shapes = completed(modes);
  std::vector<Matrix> results;
  for (int first = 0; first < fields.cols(); first += batch) {
    for (const Sparse& half :
         initial_stress(fields.middleCols(first, std::min<Eigen::Index>(batch, fields.cols() - first)), upper)) {
      const Matrix work = shapes.transpose() * product(half, shapes);
      results.emplace_back(work + work.transpose());
    }
  }
  return results;
}

}  // namespace appell::flexible
