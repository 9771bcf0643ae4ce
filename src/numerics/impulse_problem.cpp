#include "numerics/impulse_problem.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace appell::numerics {
namespace {

/// The sweeps end once the last has changed the impulses by this share of their size.
constexpr double settled_impulses = 1e-5;
/// A large problem gets few sweeps, and goes on from their result in the next step.
constexpr int most_sweeps = 200, most_large_sweeps = 12, most_dense_rows = 48;
/// Of a block's diagonal: what is added to it, since a slip may have more parts than freedoms.
constexpr double block_softness = 1e-9;
/// A row that keeps less than this share of its mobility cannot move.
constexpr double immobile_share = 1e-9;

int first_of(const Cone& cone) { return cone.normal < 0 ? cone.first : cone.normal; }
int size_of(const Cone& cone) { return cone.count + (cone.normal < 0 ? 0 : 1); }

}  // namespace

bool ImpulseProblem::is_small() const { return rows.rows() <= most_dense_rows; }

ContactProblem ImpulseProblem::dense() const {
  ContactProblem problem;
  problem.cones = cones;
  problem.mobilities = mobilities;
  problem.W.resize(rows.rows(), rows.rows());
  Vector response(rows.cols);
  for (int k = 0; k < rows.rows(); ++k) {
    std::ranges::fill(response, 0);
    responses.add_row(k, 1, response.data());
    for (int i = 0; i < rows.rows(); ++i) problem.W(i, k) = rows.row_times(i, response.data());
  }
  problem.scale();
  return problem;
}

void ImpulseProblem::changes(const Vector& impulses, Vector& w) const {
  w.assign(rows.cols, 0);
  for (int i = 0; i < rows.rows(); ++i) responses.add_row(i, impulses[i], w.data());
}

bool ImpulseProblem::solve(Vector& impulses) const {
  const std::optional<Vector> found = dense().solve_coulomb(rates);
  if (found) impulses = *found;
  return found.has_value();
}

void ImpulseProblem::take_block(const Cone& cone, Block& block) {
  const int first = first_of(cone), size = size_of(cone), slips = size - cone.count;
  for (int k = 0; k < size; ++k) {
    responses.add_row(first + k, 1, spread_.data());
    for (int i = k; i < size; ++i) block.W[i][k] = block.W[k][i] = rows.row_times(first + i, spread_.data());
    for (int at = responses.starts[first + k]; at < responses.starts[first + k + 1]; ++at)
      spread_[responses.columns[at]] = 0;
  }
  double widest = std::numeric_limits<double>::min();  // bounds the eigenvalues of the friction's part
  for (int i = slips; i < size; ++i) {
    double sum = immobile_share * mobilities[first + i];
    for (int k = slips; k < size; ++k) sum += std::abs(block.W[i][k]);
    widest = std::max(widest, sum);
  }
  block.friction_step = 1 / widest;
  block.normal_step = block.W[0][0] > immobile_share * mobilities[first] ? 1 / block.W[0][0] : 0;

  Square& A = block.inverse = block.W;  // by Gauss and Jordan, in place
  for (int k = 0; k < size; ++k) A[k][k] += block_softness * (k < slips ? A[k][k] + mobilities[first] : widest);
  for (int k = 0; k < size; ++k) {
    const double inverse = 1 / std::exchange(A[k][k], 1);
    for (int j = 0; j < size; ++j) A[k][j] *= inverse;
    for (int i = 0; i < size; ++i) {
      const double factor = i == k ? 0 : std::exchange(A[i][k], 0);
      for (int j = 0; j < size; ++j) A[i][j] -= factor * A[k][j];
    }
  }
}

double ImpulseProblem::relax_cone(const Cone& cone, const Block& block, double* impulses, double* w) const {
  const int first = first_of(cone), size = size_of(cone), slips = size - cone.count;
  const Cone own{slips - 1, slips, cone.count, cone.coefficient, cone.is_one_sided};
  double* P = impulses + first;
  std::array<double, most_rows> u{}, next{};
  u[0] = rates[first] + rows.row_times(first, w);
  if (slips == 1 && cone.is_one_sided && P[0] == 0 && u[0] >= 0) return 0;
  for (int i = 1; i < size; ++i) u[i] = rates[first + i] + rows.row_times(first + i, w);
  for (int i = 0; i < size; ++i) {
    next[i] = P[i];
    for (int k = 0; k < size; ++k) next[i] -= block.inverse[i][k] * u[k];
  }
  if (!own.contains(next.data()) || (slips == 1 && block.normal_step == 0)) {
    if (slips == 1) next[0] = std::max(P[0] - block.normal_step * u[0], cone.is_one_sided ? 0.0 : -INFINITY);
    for (int i = slips; i < size; ++i)
      next[i] = P[i] - block.friction_step * (u[i] + (slips == 1 ? block.W[i][0] * (next[0] - P[0]) : 0));
    const double length = own.friction(next.data()), limit = own.limit(next.data());
    for (int i = slips; i < size && length > limit; ++i) next[i] *= limit / length;
  }
  double work = 0;
  for (int i = 0; i < size; ++i) {
    const double change = next[i] - std::exchange(P[i], next[i]);
    responses.add_row(first + i, change, w);
    work += change * change * block.W[i][i];
  }
  return work;
}

void ImpulseProblem::relax(Vector& impulses, Vector& w) {
  spread_.resize(rows.cols);
  blocks_.resize(cones.size());
  for (std::size_t c = 0; c < cones.size(); ++c) take_block(cones[c], blocks_[c]);
  changes(impulses, w);
  const bool is_cold = max_norm(impulses) == 0;
  for (int sweep = 0; sweep < (is_cold || is_small() ? most_sweeps : most_large_sweeps); ++sweep) {
    double change = 0, size = 0;
    for (std::size_t c = 0; c < cones.size(); ++c) {
      change += relax_cone(cones[c], blocks_[c], impulses.data(), w.data());
      size += impulses[first_of(cones[c])] * impulses[first_of(cones[c])] * blocks_[c].W[0][0];
    }
    if (!(change > settled_impulses * settled_impulses * size)) return;
  }
  if (is_small() && solve(impulses)) changes(impulses, w);
}

}  // namespace appell::numerics
