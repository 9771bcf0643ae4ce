#include "runtime/branch_limit.h"

#include <algorithm>
#include <cmath>

namespace appell::runtime {
namespace {

using namespace algebra;

/// Below this regularity rounding costs the accelerations half their digits, and the limit is the better value.
constexpr double nearly_singular = 1e-4;
/// Nor is a state on the branch of use below this one.
constexpr double least_pair_regularity = 1e-3;
/// The share by which the rows change out to the farthest pair, within a factor of 2.
constexpr double span_change = 0.25;
/// The search for that span starts far below any model's time, so that no whole turn is taken for none.
constexpr double first_span = 0x1p-80, max_span_growth = 0x1p16;
constexpr int max_span_trials = 24;
/// Each pair is nearer than the last by this factor.
constexpr double pair_ratio = 1.4;
constexpr int max_pairs = 20, min_pairs = 3;
/// The share of its size to which a limit must be known, and below which a pole is rounding.
constexpr double limit_tolerance = 1e-6;
/// The tolerance of the projection onto the branch.
constexpr double branch_tolerance = 1e-12;

struct Estimate {
  double value = NAN, error = INFINITY;
};

/// The value at s = 0 of an even function, from its values at the pairs: the best entry of Neville's tableau.
Estimate extrapolated(Vector values) {
  Estimate best;
  double factor = 1;
  while (values.size() > 1) {
    factor *= pair_ratio * pair_ratio;
    for (int k = 0; k + 1 < isize(values); ++k) {
      const double next = (factor * values[k + 1] - values[k]) / (factor - 1), error = std::abs(next - values[k]);
      if (error < best.error) best = {next, error};
      values[k] = next;
    }
    values.pop_back();
  }
  return best;
}

/// The greatest change of an entry, beside the greatest entry of its column.
double change_of_rows(const SparseMatrix& from, const SparseMatrix& to) {
  if (!all_finite(to.values)) return INFINITY;
  const SparseMatrix columns = from.transposed(), changes = to.plus(-1, from).transposed();
  double most = 0;
  for (int j = 0; j < from.cols; ++j) {
    const double size = columns.row_norm(j);
    most = std::max(most, changes.row_norm(j) / (size > nearly_singular ? size : 1));
  }
  return most;
}

}  // namespace

BranchLimit::State BranchLimit::along(const Path& path, double s) const {
  State state{s * path.pace, start_};
  for (int i = 0; i < isize(start_); ++i) state.y[i] += s * (path.slope[i] + s * path.bend[i]);
  return state;
}

/// To second order in the positions, whose rates are linear in the velocities.
BranchLimit::Path BranchLimit::path_of(const Vector& rates) {
  const int positions = isize(residual_.levels[0].variables);
  Path path{rates, Vector(rates.size())};
  Vector y = start_, driven(y.size());
  std::copy_n(rates.begin() + positions, residual_.levels[1].variables.size(), y.begin() + positions);
  return_to_start();
  dynamics_->rates(0, y, driven);
  for (int i = 0; i < positions; ++i) path.bend[i] = driven[i] / 2;
  return path;
}

std::optional<double> BranchLimit::span_of(const Path& path) {
  dynamics_->choose(0, start_);
  const SparseMatrix first = dynamics_->solver().scaled_rows();
  std::optional<double> best;
  double s = first_span, most = 0;
  for (int trial = 0; trial < max_span_trials; ++trial) {
    const State state = along(path, s);
    dynamics_->choose(state.t, state.y);
    const double change = change_of_rows(first, dynamics_->solver().scaled_rows());
    if (change > most && change < 2 * span_change) std::tie(most, best) = std::pair(change, s);
    if (most > span_change / 2) break;
    s *= std::clamp(std::sqrt(span_change / change), 1 / max_span_growth, max_span_growth);
  }
  return most > nearly_singular ? best : std::nullopt;
}

bool BranchLimit::lay_pairs(const Path& path, double span) {
  pairs_.clear();
  for (int k = 0; k < max_pairs; ++k, span /= pair_ratio) {
    std::array<State, 2> pair = {along(path, span), along(path, -span)};
    bool found = true;
    for (State& state : pair) {
      // The first projection finds the rows that the start has lost, and may not be done with them.
      projection_->project(state.t, state.y, branch_tolerance);
      found = found && projection_->project(state.t, state.y, branch_tolerance) == nullptr;
      if (!found) break;
      dynamics_->choose(state.t, state.y);
      const ConstraintSolver& solver = dynamics_->solver();
      const bool regular = solver.regularity() > least_pair_regularity;
      if (solver.rank() > rank_) singular_ = true;
      if (solver.rank() > rank_ ? !regular && isize(pairs_) >= min_pairs : !regular || regularity_ > nearly_singular)
        return !pairs_.empty();
      found = dynamics_->unknowns(state.t, state.y);
    }
    if (found) {
      pairs_.push_back(pair);
    } else if (isize(pairs_) >= min_pairs) {
      break;
    } else {
      pairs_.clear();
    }
  }
  return !pairs_.empty();
}

Vector BranchLimit::limits(const Quantities& quantities, const Quantities& sizes) {
  std::vector<std::array<Vector, 2>> values;
  Vector scales;
  for (const std::array<State, 2>& pair : pairs_) {
    std::array<Vector, 2>& found = values.emplace_back();
    for (int side = 0; side < 2; ++side) {
      dynamics_->choose(pair[side].t, pair[side].y);
      dynamics_->unknowns(pair[side].t, pair[side].y);
      found[side] = quantities();
    }
    if (!scales.empty()) continue;
    dynamics_->set_unknowns(dynamics_->unknown_sizes());
    scales = sizes();
  }
  return_to_start();
  Vector result(pairs_.empty() ? sizes().size() : scales.size(), NAN), means(values.size()), poles(values.size());
  for (int i = 0; i < isize(scales); ++i) {
    for (int k = 0; k < isize(values); ++k) {
      means[k] = (values[k][0][i] + values[k][1][i]) / 2;
      poles[k] = (values[k][0][i] - values[k][1][i]) / 2 / std::pow(pair_ratio, k);
    }
    const Estimate mean = extrapolated(means);
    const double allowed = limit_tolerance * std::abs(scales[i]);
    if (mean.error <= allowed && std::abs(extrapolated(poles).value) <= allowed) result[i] = mean.value;
  }
  return result;
}

Vector BranchLimit::unknown_limits() {
  const auto unknowns = [this] { return dynamics_->present_unknowns(); };
  return limits(unknowns, unknowns);
}

void BranchLimit::return_to_start() {
  dynamics_->choose(0, start_);
  dynamics_->unknowns(0, start_);
}

BranchLimit::Start BranchLimit::take(const Vector& start) {
  const ConstraintSolver& solver = dynamics_->solver();
  start_ = start;
  singular_ = unbounded_ = false;
  rank_ = solver.rank();
  regularity_ = solver.regularity();
  const auto rows = std::ranges::count_if(residual_.A, [](const auto& row) { return !row.columns.empty(); });
  if (rank_ >= rows && regularity_ > nearly_singular) return Start::regular;
  Vector rates(start.size());
  dynamics_->rates(0, start, rates);
  const Start found = find(rates);
  return_to_start();
  return found;
}

BranchLimit::Start BranchLimit::find(const Vector& rates) {
  const int positions = isize(residual_.levels[0].variables), n = isize(residual_.x);
  const auto failure = [this] { return singular_ ? Start::has_none : Start::regular; };
  return_to_start();
  const Vector direct = dynamics_->present_unknowns(), sizes = dynamics_->unknown_sizes();

  // Any curve on the branch leads to the accelerations. In motion, take the straightest; from rest, the motion itself.
  Path path{rates, Vector(rates.size())};
  std::fill(path.slope.begin() + positions, path.slope.end(), 0);
  const bool timed = std::ranges::any_of(residual_.constraints, [](Expr e) { return e.reads(tiers(Tier::time)); }) ||
                     std::ranges::any_of(residual_.levels, [](const mechanics::Level& level) {
                       return std::ranges::any_of(level.residuals, [](Expr e) { return e.reads(tiers(Tier::time)); });
                     });
  path.pace = timed ? 1 : 0;
  std::optional<double> span = span_of(path);
  const bool moving = span && lay_pairs(path, *span);
  if (!moving) {
    if (singular_) return Start::has_none;
    path = path_of(rates);
    span = span_of(path);
    if (!span || !lay_pairs(path, *span)) return failure();
  }
  Vector z = unknown_limits();
  if (residual_.levels.size() > 2 || !std::isfinite(max_norm(z.data(), n))) return failure();
  if (!moving) {
    // From rest nothing chooses a branch, unless the accelerations lie along one by themselves.
    for (int j = 0; j < n; ++j) {
      if (std::abs(z[j] - direct[j]) > limit_tolerance * sizes[j]) return failure();
    }
    std::copy_n(direct.begin(), n, z.begin());
  }
  // Beside a singular position the multipliers have values, which may be as great as their poles make them.
  for (int i = n; i < isize(z) && !singular_; ++i) z[i] = std::isnan(z[i]) ? direct[i] : z[i];
  dynamics_->take_limit(start_, z);
  if (!singular_) return Start::has_limit;

  // The multipliers' limits depend on how the velocities change, so they take the tangent of the motion.
  if (moving) {
    return_to_start();
    dynamics_->rates(0, start_, path.slope);
    path.pace = 1;
    if (!lay_pairs(path, *span)) pairs_.clear();
  }
  const Vector along_motion = unknown_limits();
  unbounded_ = !all_finite(along_motion);
  // For events, a multiplier with no limit keeps the value that it has just after the start.
  if (unbounded_ && !pairs_.empty()) {
    const State& next = pairs_.back()[0];
    dynamics_->choose(next.t, next.y);
    dynamics_->unknowns(next.t, next.y);
  }
  const Vector after = dynamics_->present_unknowns();
  for (int i = n; i < isize(z); ++i) z[i] = std::isnan(along_motion[i]) ? after[i] : along_motion[i];
  dynamics_->take_limit(start_, z);
  return Start::has_limit;
}

}  // namespace appell::runtime
