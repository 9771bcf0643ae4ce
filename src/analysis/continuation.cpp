#include "analysis/continuation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace appell::analysis {
namespace {

// Shares of the range. The longest step is no simple fraction of it, so that it skips no whole turn. A singular
// Jacobian within the second is a true bifurcation, and the branch goes straight on. Within the third lies a corner, or
// its end.
constexpr double longest_stride = 0.0731, bifurcation_stride = 1e-7, corner_stride = 1e-11;
/// Of the parameter's value: a step that rounding still resolves.
constexpr double resolved_stride = 2e-15;
constexpr int most_strides = 20'000;

/// The shares of the chord by which a tangent may miss it: in any step, and in one that is longer than `longest_chord`.
constexpr double allowed_bend = 0.25, straight_bend = 1e-3, longest_chord = 0.25;
/// In natural units, and as a share of a position far from the origin: a miss that tells nothing.
constexpr double idle_bend = 1e-7, position_rounding = 1e-13;

constexpr int corrector_passes = 16;
/// In natural units: the change at which Newton's method ends, and that below which it ends once it gains no more.
constexpr double last_change = 1e-14, small_change = 1e-7;
/// Of the Jacobian's greatest entry, the share below which a slope counts as none.
constexpr double idle_slope = 1e-11;
/// Across a corner, the chord may be out of balance by so many times what the step itself brings.
constexpr double corner_imbalance = 4;
/// Where only its load gives a position a unit, free play is wider than that by as much as the load is small.
constexpr std::array corner_reaches = {1.0, 1e6, 1e12};

Vector difference(Vector a, const Vector& b) {
  for (int k = 0; k < isize(a); ++k) a[k] -= b[k];
  return a;
}

/// Where everything passes through 0, the scales would shrink to the rounding that is left.
void keep_up(Vector& scales, Vector& peaks) {
  for (int k = 0; k < isize(scales); ++k) {
    peaks[k] = std::max(peaks[k], scales[k]);
    scales[k] = std::max(scales[k], least_share * peaks[k]);
  }
}

/// The least change that would remove the residuals.
Vector newton_change(const Vector& residuals, const CutJacobian& jacobian) {
  NewtonSteps steps;
  steps.factor(jacobian, idle_slope);
  Vector change = steps(residuals);
  for (double& part : change) part = -part;
  return change;
}

}  // namespace

Continuation::Continuation(Statics& statics, std::function<bool()> proceed)
    : statics_(statics), proceed_(std::move(proceed)), peak_units_(statics.units_), peak_sizes_(statics.sizes_) {
  const int first_load = statics.first_load_;
  const Exprs loads(statics.variables_.begin() + first_load, statics.variables_.end());
  std::vector<bool> is_curved(loads.size());
  for (const algebra::SparseRow& row : statics.load_slopes_) {
    for (const int load : row.columns) is_curved[load] = is_curved[load] || depends_on(row[load], loads[load]);
  }
  for (int k = 0; k < isize(statics.columns_); ++k) {
    if (const int load = statics.columns_[k] - first_load; load < 0 || is_curved[load]) telling_.push_back(k);
  }
}

Continuation::Outcome Continuation::walk(double to, double span) {
  span = std::max(span, std::abs(to - parameter()));
  const double least = resolved_stride * std::max(std::abs(to), std::abs(parameter()));
  const double longest = std::max(longest_stride * span, least), shortest = std::max(corner_stride * span, least);
  double stride = longest;
  for (int count = 0; parameter() != to; ++count) {
    if (!proceed_()) return Outcome::stopped;
    const double from = parameter(), way = std::abs(to - from);
    const Vector before = statics_.workspace_.values;
    const auto go_back = [&] { std::ranges::copy(before, statics_.workspace_.values.begin()); };
    const double next = way <= stride ? to : from + std::copysign(stride, to - from), tried = std::min(way, stride);
    if (count == most_strides) return Outcome::branch_ends;
    if (step(next, tried <= std::max(bifurcation_stride * span, shortest))) {
      stride = std::min(2 * stride, longest);
      continue;
    }
    go_back();
    if (tried > shortest) {
      stride = std::max(tried / 2, shortest);
    } else if (!step_over_corner(next)) {
      go_back();
      return Outcome::branch_ends;
    }
  }
  return Outcome::arrived;
}

void Continuation::settle(const text::Notify& notify) {
  statics_.snap_to_zero();
  statics_.limits_.check("at the equilibrium");
  statics_.settle_loads(notify);
}

bool Continuation::step(double to, bool may_bifurcate) {
  const double from = parameter();
  aim(to);
  if (statics_.columns_.empty()) return statics_.is_solved();
  const Vector start = position();
  set_parameter(from);
  NewtonSteps first;
  first.factor(statics_.scaled_slopes(), rank_tolerance);
  set_parameter(to);
  Vector forward;
  if (!converge(forward)) return false;

  const CutJacobian last_jacobian = statics_.scaled_slopes();
  set_parameter(from);
  const Vector residuals = statics_.scaled_residuals();
  const CutJacobian jacobian = statics_.scaled_slopes();
  set_parameter(to);
  if (!all_finite(residuals) || !all_finite(jacobian.matrix.values)) return false;
  const Vector end = position(), chord = difference(end, start), backward = newton_change(residuals, jacobian);
  const double bend =
      std::max(length(difference(chord, forward)), length(difference(difference(start, end), backward)));
  const double allowed = (length(chord) > longest_chord ? straight_bend : allowed_bend) * length(chord);
  if (!(bend <= allowed + idle_bend + position_rounding * length(end))) return false;
  return may_bifurcate || !passes_singular(first, last_jacobian);
}

/// A branch may stand upright, as that of a slack string or of free play does. Then the way across is in balance too,
/// which that of a structure that snaps through is not.
bool Continuation::step_over_corner(double to) {
  aim(to);
  const Vector before = statics_.workspace_.values;
  const auto finds = [&](double reach) {
    std::ranges::copy(before, statics_.workspace_.values.begin());
    return statics_.search(reach);
  };
  if (std::ranges::none_of(corner_reaches, finds)) return false;
  const Vector end = position(), after = statics_.workspace_.values;
  std::ranges::copy(before, statics_.workspace_.values.begin());
  const Vector start = position();
  const double allowed = std::max(rounding_miss, corner_imbalance * max_norm(statics_.scaled_residuals()));
  for (const double share : {0.25, 0.5, 0.75}) {
    Vector between = start;
    for (int k = 0; k < isize(between); ++k) between[k] += share * (end[k] - start[k]);
    move_to(between);
    if (!(max_norm(statics_.scaled_residuals()) <= allowed)) return false;
  }
  std::ranges::copy(after, statics_.workspace_.values.begin());
  return true;
}

/// Takes the natural units anew, with the misses that the step brings.
void Continuation::aim(double to) {
  set_parameter(to);
  statics_.scales_.emplace(statics_.system_, statics_.workspace_, statics_.equation_values());
  statics_.scale();
  keep_up(statics_.units_, peak_units_);
  keep_up(statics_.sizes_, peak_sizes_);
}

void Continuation::set_parameter(double value) {
  Vector varied = statics_.varied();
  varied.back() = value;
  statics_.workspace_.vary(varied);
}

bool Continuation::converge(Vector& first_change) {
  double last = INFINITY;
  for (int pass = 0; pass < corrector_passes; ++pass) {
    const Vector residuals = statics_.scaled_residuals();
    const CutJacobian jacobian = statics_.scaled_slopes();
    if (!all_finite(residuals) || !all_finite(jacobian.matrix.values)) return false;
    const Vector change = newton_change(residuals, jacobian);
    if (pass == 0) first_change = change;
    const double size = max_norm(change);
    if (size < small_change && size > last / 2) break;
    statics_.move_by(change);
    if (size <= last_change) break;
    last = size;
  }
  return clear_rounding() || statics_.is_solved();
}

/// Makes 0 of what is only Newton's rounding. Returns whether there was any, and this is an equilibrium without it.
bool Continuation::clear_rounding() {
  const Vector before = statics_.workspace_.values;
  for (const int j : statics_.columns_) {
    double& value = statics_.workspace_[statics_.variables_[j]];
    if (std::abs(value) < last_change * statics_.units_[j]) value = 0;
  }
  if (statics_.workspace_.values != before && statics_.is_solved()) return true;
  std::ranges::copy(before, statics_.workspace_.values.begin());
  return false;
}

Vector Continuation::position() const {
  Vector result;
  result.reserve(statics_.columns_.size());
  for (const int j : statics_.columns_)
    result.push_back(statics_.workspace_[statics_.variables_[j]] / statics_.units_[j]);
  return result;
}

void Continuation::move_to(const Vector& position) {
  for (int k = 0; k < isize(position); ++k) {
    const int j = statics_.columns_[k];
    statics_.workspace_[statics_.variables_[j]] = statics_.units_[j] * position[k];
  }
}

double Continuation::length(const Vector& change) const {
  double most = 0;
  for (const int k : telling_) most = std::max(most, std::abs(change[k]));
  return most;
}

}  // namespace appell::analysis
