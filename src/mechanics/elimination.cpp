#include "mechanics/elimination.h"

#include <algorithm>
#include <cmath>

#include "numerics/rank.h"

namespace appell::mechanics {

using namespace algebra;

Elimination::Outcome Elimination::add(Exprs entries, Exprs sides, const Preference& preference) {
  const int n = isize(entries);
  std::vector<double> sizes(n);
  for (int j = 0; j < n; ++j) sizes[j] = value_.magnitude(entries[j]);
  for (const Equation& earlier : equations_) {
    if (entries[earlier.pivot].is_zero()) continue;
    const Expr factor = entries[earlier.pivot] / earlier.entries[earlier.pivot];
    const double reach = sizes[earlier.pivot] / std::abs(value_(earlier.entries[earlier.pivot]));
    for (int j = 0; j < n; ++j) {
      entries[j] = j == earlier.pivot ? 0 : entries[j] - factor * earlier.entries[j];
      sizes[j] = std::max(
          {sizes[j], std::abs(value_(factor)) * earlier.sizes[j], reach * std::abs(value_(earlier.entries[j]))});
    }
    for (int k = 0; k < isize(sides); ++k) sides[k] -= factor * earlier.sides[k];
  }

  // A pivot is well above its own rounding, and not much nearer to vanishing than the best.
  constexpr double least_health = 0.01;  // of the best
  std::vector<double> health(n);
  double best_health = 0;
  bool any = false;
  for (int j = 0; j < n; ++j) {
    const double share = std::abs(value_(entries[j])) / sizes[j];
    if (!(share > numerics::rank_tolerance)) continue;
    any = true;
    if (preference(j, entries[j]) >= 0) best_health = std::max(best_health, health[j] = share);
  }
  if (best_health == 0) return any ? Outcome::blocked : Outcome::dependent;
  int pivot = -1;
  std::pair<int, double> best{-1, 0};
  for (int j = 0; j < n; ++j) {
    const std::pair<int, double> merit{preference(j, entries[j]), std::abs(value_(entries[j]))};
    if (health[j] >= least_health * best_health && merit >= best) std::tie(pivot, best) = std::pair(j, merit);
  }
  equations_.push_back({std::move(entries), std::move(sides), std::move(sizes), pivot});
  return Outcome::added;
}

bool Elimination::is_pivot(int column) const {
  return std::any_of(equations_.begin(), equations_.end(), [column](const Equation& e) { return e.pivot == column; });
}

Exprs Elimination::solve(int side, Exprs x) const {
  for (auto equation = equations_.rbegin(); equation != equations_.rend(); ++equation) {
    x[equation->pivot] = 0;
    x[equation->pivot] = (equation->sides[side] - dot(equation->entries, x)) / equation->entries[equation->pivot];
  }
  return x;
}

}  // namespace appell::mechanics
