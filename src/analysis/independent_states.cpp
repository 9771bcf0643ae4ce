#include "analysis/independent_states.h"

#include <algorithm>
#include <set>

#include "runtime/scales.h"

namespace appell::analysis {
namespace {

/// A candidate is nearly dependent if the square of its free part is below this share of the freest one's.
constexpr double least_free_share = 1e-5;

struct Candidate {
  int index, merit;
  Vector free;  // what the constraints and the variables taken so far leave of it
};

/// Takes the best candidate that is not nearly dependent, and removes its direction from the others. Among equals that
/// is the first, or if it `pivots` the freest. Multiplies `volume` by its share of the freest one's square.
int take(std::vector<Candidate>& candidates, bool pivots, double& volume) {
  const auto square_of = [](const Candidate& each) { return inner(each.free, each.free); };
  double most = 0;
  for (const Candidate& each : candidates) most = std::max(most, square_of(each));
  auto found = std::ranges::find_if(candidates,
                                    [&](const Candidate& each) { return square_of(each) >= least_free_share * most; });
  if (pivots) {
    const auto end =
        std::find_if(found, candidates.end(), [&](const Candidate& each) { return each.merit != found->merit; });
    found = std::ranges::max_element(found, end, {}, square_of);
  }
  volume *= square_of(*found) / most;
  const Candidate taken = std::move(*found);
  candidates.erase(found);
  const double square = inner(taken.free, taken.free);
  for (Candidate& each : candidates) {
    const double share = inner(each.free, taken.free) / square;
    for (int j = 0; j < isize(taken.free) && share != 0; ++j) each.free[j] -= share * taken.free[j];
  }
  return taken.index;
}

/// Many choices that are each fair may leave dependent variables that the constraints barely decide, as the last two
/// joints of a long chain with a pinned end. A linear model in the others would have no digits.
std::vector<int> take_many(const std::vector<Candidate>& candidates, int count) {
  std::vector<int> taken(count);
  for (const bool pivots : {false, true}) {
    std::vector<Candidate> left = candidates;
    double volume = 1;
    for (int& index : taken) index = take(left, pivots, volume);
    if (volume >= least_free_share) break;
  }
  return taken;
}

}  // namespace

IndependentStates choose_independent_states(const mechanics::Residual& residual,
                                            const mechanics::Variational& variational, Workspace& workspace,
                                            const Matrix& constraints, const Matrix& changes, const Vector& units,
                                            const std::vector<bool>& steady) {
  IndependentStates result;
  std::set<Expr> paired;
  algebra::Sizes sizes(workspace.reader());
  int first_row = 0, first_column = 0;
  for (int order = 0; order < isize(residual.levels); ++order) {
    const mechanics::Level& level = residual.levels[order];
    const int n = isize(level.variables);
    const Vector own_units(units.begin() + first_column, units.begin() + first_column + n),
        row_size = row_sizes(terms_of(level.jacobian, n, sizes), own_units);
    Matrix scaled = Matrix::Zero(isize(level.residuals), n);
    for (int i = 0; i < scaled.rows(); ++i) {
      for (int j = 0; j < n && row_size[i] > 0; ++j)
        scaled(i, j) = constraints(first_row + i, first_column + j) * own_units[j] / row_size[i];
    }
    RowSpace space;
    space.factor(scaled);
    const int rank = space.rank();
    for (int i = 0; i < rank; ++i) result.rows.push_back(first_row + space.row(i));

    std::vector<Candidate> candidates;
    for (int k = 0; k < changes.rows(); ++k) {
      const mechanics::Variational::Variable& variable = variational.variables[k];
      if (variable.level != order) continue;
      Vector free(n);
      for (int j = 0; j < n; ++j) free[j] = changes(k, first_column + j) * own_units[j];
      const double size = max_norm(free);
      for (double& entry : free) entry = size > 0 ? entry / size : 0;
      space.reject(free.data(), rank);
      const bool speed = model::role_of(variable.velocity) == model::Role::speed;
      const int merit = (speed ? 8 : 0) + (order == 1 && steady[k] ? 4 : 0) +
                        (paired.contains(variable.velocity) ? 2 : 0) + (variable.held ? 1 : 0);
      candidates.push_back({k, merit, std::move(free)});
    }
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const Candidate& a, const Candidate& b) { return a.merit > b.merit; });
    for (const int k : take_many(candidates, n - rank)) {
      result.independent.push_back(k);
      paired.insert(variational.variables[k].velocity);
    }
    first_row += scaled.rows();
    first_column += n;
  }
  for (int k = 0; k < changes.rows(); ++k) {
    if (variational.variables[k].level == isize(residual.levels)) result.independent.push_back(k);
  }
  std::sort(result.independent.begin(), result.independent.end());
  return result;
}

}  // namespace appell::analysis
