#include "runtime/contact_projection.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "runtime/contact_scales.h"

namespace appell::runtime {
namespace {

constexpr int most_gap_passes = 4;

/// The least change of the velocities, in kinetic energy, that takes the problem's rates to 0.
Vector correction(Dynamics& dynamics, ImpulseProblem& problem, const SparseMatrix& G) {
  Mobility& mobility = dynamics.mobility();
  mobility.factor();
  mobility.pose(G, problem);
  ContactProblem dense = problem.dense();
  Vector impulses, change(G.cols);
  if (!dense.W.allFinite()) return change;
  dense.factor();
  dense.solve(problem.rates, impulses);
  problem.changes(impulses, change);
  mobility.finish(change);
  return change;
}

/// Adds the part of a point's slip that lies across its held direction.
void add_sideslip(const ContactPoint& point, const Touch& touch, SparseMatrix& G, ImpulseProblem& problem) {
  problem.cones.push_back({-1, G.rows(), point.slips(), 1});
  for (int k = 0; k < point.slips(); ++k) {
    Vector row(G.cols);
    point.G.add_row(point.first_slip + k, 1, row.data());
    for (int i = 0; i < point.slips(); ++i)
      point.G.add_row(point.first_slip + i, -touch.direction[k] * touch.direction[i], row.data());
    for (int j = 0; j < G.cols; ++j) {
      if (row[j] != 0) G.add(j, row[j]);
    }
    G.end_row();
    problem.rates.push_back(point.rates[point.first_slip + k] - touch.direction[k] * touch.slip_along(point));
  }
}

}  // namespace

void hold_gaps(Dynamics& dynamics, const Workspace& workspace, const std::function<double(int)>& size_of) {
  double before = INFINITY;
  for (int pass = 0; pass < most_gap_passes; ++pass) {
    SparseMatrix G{isize(workspace.system().velocities)};
    ImpulseProblem problem;
    double worst = 0;
    for (const Touch& touch : dynamics.contacts().touches()) {
      if (const ContactPoint& point = dynamics.contacts().rows.points[touch.point];
          !point.is_rigid() || point.order > 0)
        continue;
      const ContactPoint& own = dynamics.contacts().rows.evaluate(touch.point, false);
      own.add_cone(true, 0, G, problem);
      problem.rates.back() = own.gap;
      worst = std::max(worst, std::abs(own.gap) / size_of(touch.point));
    }
    if (!(worst > std::numeric_limits<double>::epsilon() && worst < std::exchange(before, worst) / 2)) return;
    const Vector change = correction(dynamics, problem, G);
    dynamics.mobility().displace(change.data(), 1);
  }
}

void hold_rates(Dynamics& dynamics, Workspace& workspace, const std::vector<Touch>& touches,
                const std::vector<int>& aimed) {
  SparseMatrix G{isize(workspace.system().velocities)};
  ImpulseProblem problem;
  for (const Touch& touch : touches) {
    const ContactPoint& own = dynamics.contacts().rows.evaluate(touch.point, false);
    own.add_cone(own.is_rigid() && own.order < 2, touch.state == ContactState::stuck ? 1 : 0, G, problem);
    if (std::ranges::count(aimed, touch.point) > 0) add_sideslip(own, touch, G, problem);
  }
  if (problem.rates.empty() || max_norm(problem.rates) == 0) return;
  const Vector change = correction(dynamics, problem, G);
  double* v = workspace.values.data() + 1 + workspace.system().model.positions.size();
  // What comes to rest gets a true 0. Else each projection would leave a smaller rounding, down to subnormal numbers.
  double left = 0;
  for (int j = 0; j < isize(change); ++j) left = change[j] == 0 ? left : std::max(left, std::abs(v[j] + change[j]));
  const bool rests = left <= ContactScales::rate_rounding * max_norm(change);
  for (int j = 0; j < isize(change); ++j) {
    const double sum = v[j] + change[j];
    v[j] = (rests && change[j] != 0) || std::abs(sum) <= ContactScales::rate_rounding * std::abs(v[j]) ? 0 : sum;
  }
}

}  // namespace appell::runtime
