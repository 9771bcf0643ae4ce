#include "simulation/switches.h"

#include <algorithm>
#include <cmath>

#include "algebra/table.h"
#include "simulation/crossing.h"
#include "tape/lower.h"

namespace appell::simulation {

namespace {

/// How many ranges the search for one switch may take. Those of time alone are tight, and worth more.
constexpr int ranges_in_time = 2000, ranges_in_state = 150;

/// With more branches than this, a tape for each could be as the square of the model.
constexpr int most_own_tapes = 100;

bool is_cubic(const Branch& branch) { return branch.table != nullptr && branch.table->degree() > 1; }

}  // namespace

SwitchFinder::SwitchFinder(Workspace& workspace) : workspace_(&workspace), ranges_(workspace) {
  const auto lowered = [&](const Exprs& gaps) {
    return tape::lower(gaps, [&](Expr symbol) { return workspace.place(symbol); });
  };
  Exprs gaps;
  for (const Branch& branch : workspace.branches()) {
    gaps.push_back(is_cubic(branch) ? 0 : branch.gap);
    own_.push_back(
        lowered(is_cubic(branch) || isize(workspace.branches()) <= most_own_tapes ? Exprs{branch.gap} : Exprs()));
  }
  screen_ = lowered(gaps);
}

bool SwitchFinder::is_smooth(int branch) const {
  const Branch& about = workspace_->branches()[branch];
  return is_cubic(about) && about.table->is_inner(workspace_->values[about.place]);
}

const double* SwitchFinder::gaps_at(double t) {
  dense_->at(t, point_);
  workspace_->load(t, point_);
  return workspace_->gaps()(workspace_->values.data());
}

std::optional<SwitchFinder::Found> SwitchFinder::first_smooth(double end) {
  constexpr int samples = 4, most_chords = 60;
  constexpr double overshoot = 1e-7;  // of a stretch
  const std::vector<Branch>& branches = workspace_->branches();
  std::optional<Found> found;
  for (int k = 1; k <= samples && !found; ++k) {
    const double from = std::lerp(dense_->t, end, (k - 1.0) / samples),
                 to = std::lerp(dense_->t, end, 1.0 * k / samples);
    const double* gaps = gaps_at(to);
    for (int i = 0; i < isize(branches); ++i) {
      if (!is_smooth(i)) continue;
      const auto [low, high] = branches[i].table->ends(workspace_->values[branches[i].place]);
      const double near = overshoot * (high - low), way = gaps[i] < low ? -1 : 1, edge = way < 0 ? low : high;
      const auto past = [&](const double* values) { return way * (values[i] - edge); };
      if (!(past(gaps) > 0)) continue;
      // By chords, to a little past the edge; every third halves, in case the argument jumps.
      double b = found ? found->t : to, at_b = past(gaps), a = from, at_a = at_b > 2 * near ? past(gaps_at(a)) : 0;
      for (int pass = 1; at_b > 2 * near && pass <= most_chords; ++pass) {
        const double t = std::lerp(a, b, pass % 3 == 0 ? 0.5 : (near - at_a) / (at_b - at_a)), here = past(gaps_at(t));
        (here > 0 ? std::tie(b, at_b) : std::tie(a, at_a)) = std::pair(t, here);
      }
      found = {b, i};
      gaps = gaps_at(b);
    }
  }
  return found;
}

tape::Interval SwitchFinder::range_of(int branch, double from, double to) {
  return own_[branch].results.empty() ? ranges_(screen_, from, to)[branch] : ranges_(own_[branch], from, to)[0];
}

bool SwitchFinder::leaves(int branch, tape::Interval gap, bool surely) const {
  const Branch& about = workspace_->branches()[branch];
  if (about.slides) return false;
  const double held = workspace_->values[about.place], low = about.flag(gap.low), high = about.flag(gap.high);
  if (std::isnan(held) || std::isnan(low)) return std::isnan(held) != std::isnan(low);
  return surely ? held < low || held > high : held != low || held != high;
}

std::optional<double> SwitchFinder::search(int branch, double from, double to) {
  const auto is_past = [&](double t) { return leaves(branch, range_of(branch, t, t), true); };
  if (!leaves(branch, range_of(branch, from, to), false)) return std::nullopt;
  const double middle = (from + to) / 2;
  if (--budget_ > 0 && to - from > finest_share * dense_->h && from < middle && middle < to) {
    const std::optional<double> early = search(branch, from, middle);
    return early ? early : search(branch, middle, to);
  }
  return bisect(is_past, from, to);
}

std::optional<SwitchFinder::Found> SwitchFinder::first(const DenseOutput& dense, double end) {
  dense_ = &dense;
  int smooth = 0;
  for (int branch = 0; branch < isize(workspace_->branches()); ++branch) smooth += is_smooth(branch) ? 1 : 0;
  std::optional<Found> found = smooth > 0 ? first_smooth(end) : std::nullopt;
  if (smooth == isize(workspace_->branches())) return found;
  ranges_.look_at(dense);
  const std::vector<tape::Interval>& gaps = ranges_(screen_, dense.t, found ? found->t : end);
  suspects_.clear();
  for (int branch = 0; branch < isize(workspace_->branches()); ++branch) {
    if (is_cubic(workspace_->branches()[branch]) ? !is_smooth(branch) : leaves(branch, gaps[branch], false))
      suspects_.push_back(branch);
  }
  for (const int branch : suspects_) {
    // Ranges cannot clear a gap that stays at 0 by cancellation. Past the budget, only the ends of a stretch count.
    budget_ = workspace_->branches()[branch].gap.reads(algebra::tiers(algebra::Tier::time)) ? ranges_in_time
                                                                                            : ranges_in_state;
    if (const std::optional<double> t = search(branch, dense.t, found ? found->t : end)) found = {*t, branch};
  }
  return found;
}

}  // namespace appell::simulation
