#include "simulation/corners.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "algebra/table.h"

namespace appell::simulation {

bool Corners::passes_on(int branch, double held) {
  const Branch& about = workspace_.branches()[branch];
  const double way = workspace_.values[about.place] - held;
  return about.counts() && std::exchange(ways_[branch], way) * way > 0;
}

double Corners::longest_step(const DenseOutput& dense, double t) {
  const std::vector<Branch>& branches = workspace_.branches();
  double least = INFINITY;
  if (std::none_of(branches.begin(), branches.end(), [](const Branch& each) { return each.table; })) return least;
  jit::Routine& routine = workspace_.gaps();
  const auto gaps_at = [&](double time) {
    dense.at(time, y_);
    workspace_.load(time, y_);
    return routine(workspace_.values.data());
  };
  held_ = workspace_.values;
  y_.resize(dense.y.size());
  constexpr double look_back = 1e-3;  // of the step
  const double dt = look_back * dense.h;
  const double* gaps = gaps_at(t - dt);
  gaps_.assign(gaps, gaps + branches.size());
  gaps = gaps_at(t);
  workspace_.values = held_;
  for (int i = 0; i < isize(branches); ++i) {
    if (branches[i].table == nullptr) continue;
    const auto [from, to] = branches[i].table->ends(held_[branches[i].place]);
    least = std::min(least, (to - from) * dt / std::abs(gaps[i] - gaps_[i]));
  }
  return 2 * least;
}

}  // namespace appell::simulation
