#include "analysis/loading.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace appell::analysis {
namespace {

/// What the first share of the loads may turn a rod by, in radians.
constexpr double first_turn = 1e-2;
// A step multiplies the share by e to the power of its stride. A singular Jacobian within the second is a true
// bifurcation, and the branch goes straight on. Within the third the branch ends, and the rod is let snap under the
// fourth.
constexpr double longest_load_stride = 2, bifurcating_stride = 1e-6, shortest_load_stride = 1e-8,
                 snapping_stride = 0.05;
constexpr int most_load_steps = 2000;

// A snap takes steps against a drag, which is a further stiffening about the last shape. What the drag is multiplied by
// after a step that is taken, and after one that is not; and the share of the rod's stiffness at which it is dropped.
constexpr double drag_fall = 0.5, drag_rise = 3, least_drag = 1e-3;
constexpr int most_snap_steps = 600;
/// In natural units: what each step is pushed aside by, so that none stays on a ridge.
constexpr double snap_nudge = 1e-6;

constexpr int loading_passes = 12;
/// The share of a pass of Newton's method that the next may be.
constexpr double least_contraction = 0.3;
/// In natural units: the change at which Newton's method ends, and that below which it ends once it gains no more.
constexpr double settled_change = 1e-11, noisy_change = 1e-7;
/// Of the Jacobian's greatest entry, the share below which a slope counts as none.
constexpr double no_slope = 1e-12;

}  // namespace

/// A straight rod that is too long for its pins may bow to either side, and assembly knows no loads. If the mirror
/// image about the guesses assembles too, this takes the side that the loads push it to.
void Loading::bow_with_loads() {
  const model::Model& model = statics_.model_;
  if (!model.attitudes.empty() || statics_.system_.rows.empty()) return;
  const Vector assembled = workspace_.values;
  Vector bow(model.positions.size());
  for (int j = 0; j < isize(bow); ++j) {
    const auto start = model.starts.find(model.positions[j]);
    const Expr given = start == model.starts.end() ? 0 : statics_.system_.kinematics.resolve(start->second.value);
    const double guess = algebra::Evaluator(workspace_.reader())(given);
    bow[j] = std::exchange(workspace_[model.positions[j]], guess) - guess;
  }
  const bool is_against_loads =
      std::inner_product(bow.begin(), bow.end(), statics_.routine_(workspace_.values.data()), 0.0) > 0;
  for (int j = 0; j < isize(bow); ++j) workspace_[model.positions[j]] -= bow[j];
  algebra::Sizes sizes(workspace_.reader());
  const auto holds = [&](const mechanics::Row& row) {
    return row.order > 0 || relative_miss(sizes, row.f, 0) <= rounding_miss;
  };
  if (!is_against_loads || !std::ranges::all_of(statics_.system_.rows, holds))
    std::ranges::copy(assembled, workspace_.values.begin());
}

/// What the rods ride on comes to rest first.
bool Loading::balance_rigid() {
  const int positions = isize(statics_.model_.positions);
  std::vector<bool> is_rods_row(statics_.equations_.size()), is_rods_column(statics_.variables_.size());
  rows_.reserve(statics_.hinges_.size());
  for (const Statics::Hinge& hinge : statics_.hinges_) {
    const double start = workspace_[hinge.coordinate];
    workspace_[hinge.anchor] = start;
    is_rods_row[rows_.emplace_back(workspace_.place(prime(hinge.coordinate)) - 1 - positions)] = true;
    is_rods_column[workspace_.place(hinge.coordinate) - 1] = true;
  }
  const std::vector<int> rows = statics_.rows_, columns = statics_.columns_;
  std::erase_if(statics_.rows_, [&](int i) { return is_rods_row[i]; });
  std::erase_if(statics_.columns_, [&](int j) { return is_rods_column[j]; });
  const bool found = statics_.search();
  std::tie(statics_.rows_, statics_.columns_) = std::pair(rows, columns);
  return found;
}

double Loading::first_share() {
  statics_.scale();
  sizes_ = statics_.sizes_;
  algebra::Evaluator value(workspace_.reader());
  double turn = 0;
  stiffnesses_.reserve(rows_.size());
  for (const Statics::Hinge& hinge : statics_.hinges_) {
    const int row = rows_[stiffnesses_.size()];
    turn += sizes_[row] /
            stiffnesses_.emplace_back(value(hinge.stiffness) * statics_.units_[workspace_.place(hinge.coordinate) - 1]);
  }
  return first_turn / turn;
}

void Loading::stiffen(double stiffening) {
  workspace_[statics_.stiffening_] = stiffening;
  for (int k = 0; k < isize(rows_); ++k) statics_.sizes_[rows_[k]] = sizes_[rows_[k]] + stiffening * stiffnesses_[k];
}

double Loading::length(const Vector& change) const {
  double square = 0;
  for (int k = 0; k < isize(change) && statics_.columns_[k] < statics_.first_load_; ++k)
    square += change[k] * change[k];
  return std::sqrt(square);
}

bool Loading::converge(bool must_contract) {
  double last = INFINITY;
  for (int pass = 0; pass < loading_passes; ++pass) {
    Vector sides = statics_.scaled_residuals();
    jacobian_ = statics_.scaled_slopes();
    if (!all_finite(sides) || !all_finite(jacobian_.matrix.values)) return false;
    steps_.factor(jacobian_, no_slope);
    for (double& side : sides) side = -side;
    const Vector change = steps_(sides);
    statics_.move_by(change);
    const double size = length(change);
    const bool contracts = size <= least_contraction * last;
    if (pass > 0 && (size <= settled_change || (size < noisy_change && !contracts)))
      return max_norm(statics_.scaled_residuals()) <= noisy_change;
    if (must_contract && !contracts) return false;
    last = size;
  }
  return false;
}

bool Loading::step(double stiffening, bool may_bifurcate) {
  const Vector before = workspace_.values;
  // Both Jacobians have their rows in the sizes of the later one.
  stiffen(stiffening);
  std::ranges::copy(before, workspace_.values.begin());
  NewtonSteps first;
  first.factor(statics_.scaled_slopes(), no_slope);
  stiffen(stiffening);
  if (converge(true) && (may_bifurcate || !passes_singular(first, jacobian_))) return true;
  std::ranges::copy(before, workspace_.values.begin());
  return false;
}

bool Loading::snap(double stiffening, double rigid) {
  const std::vector<Statics::Hinge>& hinges = statics_.hinges_;
  Vector anchors(hinges.size());
  std::ranges::transform(hinges, anchors.begin(),
                         [this](const Statics::Hinge& hinge) { return workspace_[hinge.anchor]; });
  stiffen(stiffening + rigid);
  double drag = rigid;
  for (int count = 0; count < most_snap_steps; ++count) {
    const double used = drag < least_drag * (1 + stiffening) ? 0 : drag;
    for (int k = 0; k < isize(hinges); ++k) {
      const int place = workspace_.place(hinges[k].coordinate);
      const double last = workspace_.values[place] + snap_nudge * statics_.units_[place - 1] * (scatter(0, k) - 0.5);
      workspace_[hinges[k].anchor] =
          used == 0 ? anchors[k] : (stiffening * anchors[k] + used * last) / (stiffening + used);
    }
    const bool is_taken = step(stiffening + used, false);
    if (is_taken && used == 0) return true;
    drag *= is_taken ? drag_fall : drag_rise;
  }
  return false;
}

bool Loading::run(const text::Notify& notify) {
  bow_with_loads();
  if (!balance_rigid()) return false;
  if (statics_.is_solved()) return true;
  double share = first_share(), stride = longest_load_stride;
  const double rigid = 1 / share;
  stiffen(rigid - 1);
  if (!converge(false)) return false;
  bool has_snapped = false;
  for (int count = 0; share < 1; ++count) {
    if (count == most_load_steps) return false;
    const double next = std::min(1.0, share * std::exp(stride));
    if (step(1 / next - 1, stride <= bifurcating_stride)) {
      std::tie(share, stride) = std::pair(next, std::min(2 * stride, longest_load_stride));
      continue;
    }
    stride = std::log(next / share) / 3;
    if (stride > shortest_load_stride) continue;
    stride = snapping_stride;
    share = std::min(1.0, share * std::exp(stride));
    if (!snap(1 / share - 1, rigid)) return false;
    has_snapped = true;
  }
  statics_.scale();
  statics_.snap_to_zero();
  if (!statics_.is_solved() && !statics_.search()) return false;
  if (has_snapped)
    notify("note: a rod snaps through as the loads rise. This is where it lands if it is heavily damped");
  return true;
}

}  // namespace appell::analysis
