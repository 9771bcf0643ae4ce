#include "simulation/passage.h"

#include <algorithm>

namespace appell::simulation {
namespace {

constexpr double near_regularity = 0.3, very_near_regularity = 0.01;
/// The share by which the regularity changes in a step, in passing. Without that, a run that stays very near counts as
/// passing, but is tried at its full tolerance every so many steps.
constexpr double passing_change = 0.05;
constexpr int lingering_steps = 20;
constexpr double regular_rounding = 1e-14, loosest_in_passing = 1e-6;

// In steps. The widest gap between the stages of the pair of order 5 has its middle at 0.55.
constexpr double straddle = 0.55, within_reach = 0.6, too_far = 1.6, run_up = 0.5, shortest_straddle = 0.1;

}  // namespace

double SingularPassage::step(double h) const {
  if (time_left_ > too_far * h) return h;
  if (time_left_ > within_reach * h) return std::min(h, time_left_ - run_up * h);
  return std::max(time_left_ / straddle, shortest_straddle * h);
}

double SingularPassage::tolerance(double wanted, double regularity) const {
  return passing_ ? std::max(wanted, std::min(loosest_in_passing, regular_rounding / (regularity * regularity)))
                  : wanted;
}

void SingularPassage::note(double before, double after, double h) {
  const double fall = before - after;
  const bool is_near = before < near_regularity;
  passing_ = is_near && (std::abs(fall) > passing_change * before ||
                         (passing_ && before < very_near_regularity && ++lingering_ % lingering_steps != 0));
  time_left_ = is_near && fall > 0 ? h * after / fall : INFINITY;
}

}  // namespace appell::simulation
