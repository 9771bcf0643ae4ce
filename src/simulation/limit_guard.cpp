#include "simulation/limit_guard.h"

#include "simulation/crossing.h"

namespace appell::simulation {

std::optional<double> first_excess(Limits& limits, Workspace& workspace, const DenseOutput& dense, double end) {
  std::optional<double> earliest;
  if (limits.margins().empty()) return earliest;
  StepRanges ranges(workspace);
  ranges.look_at(dense);
  Vector point;
  const std::vector<tape::Interval> whole = ranges(limits.routine().tape(), dense.t, end);
  for (int i = 0; i < isize(limits.margins()); ++i) {
    if (whole[i].low > 0) continue;
    const Signal margin{[&](double t) {
                          dense.at(t, point);
                          workspace.load(t, point);
                          return limits.routine()(workspace.values.data())[i];
                        },
                        [&](double from, double to) { return ranges(limits.routine().tape(), from, to)[i]; }};
    if (const std::optional<double> t = first_fall(margin, 0, dense.t, earliest.value_or(end))) earliest = t;
  }
  return earliest;
}

}  // namespace appell::simulation
