#include "sweep/refinement.h"

#include <algorithm>
#include <cmath>

#include "simulation/accuracy.h"

namespace appell::sweep {
namespace {

using namespace simulation;

/// A pass makes fewer steps than this as a rule, and each may add its floor to the error.
constexpr double floors_in_a_run = 1e4;

/// Beside how far each number of the state has moved.
bool end_alike(const State& fine, const State& coarse) {
  constexpr double allowed = check_gain * promised_error;
  for (std::size_t i = 0; i < fine.y.size(); ++i) {
    const double floor = std::max(fine.sizes.floor[i], coarse.sizes.floor[i]) + storage_rounding * std::abs(fine.y[i]);
    if (!(std::abs(fine.y[i] - coarse.y[i]) <= allowed * fine.sizes.peak[i] + floors_in_a_run * floor)) return false;
  }
  return std::abs(fine.t - coarse.t) <= allowed * fine.t;
}

/// A reading that is all error, as a constraint's miss is, never repeats. So the means ask for no tolerance below this.
constexpr double tightest_for_means = 1e-12;

/// Beside each column's mean magnitude.
bool means_alike(const Job& job) {
  constexpr double allowed = check_gain * promised_error;
  const Eigen::ArrayXd &fine = job.integrals.sums, &coarse = job.looser_sums;
  for (Eigen::Index i = 0; i < fine.size(); i += 2) {
    if (std::abs(fine[i] - coarse[i]) > allowed * job.integrals.sizes[i] ||
        std::abs(fine[i + 1] - coarse[i + 1]) > allowed * fine[i + 1])
      return false;
  }
  return true;
}

}  // namespace

bool refine(Job& job) {
  if (job.looser && end_alike(job.state, *job.looser) && (job.tolerance < 2 * tightest_for_means || means_alike(job)))
    return false;
  if (job.tolerance < 2 * tightest_tolerance) {
    job.remark = "this end is only one possible motion, since no tolerance makes it repeat: end the run sooner";
    job.notes.emplace_back(
        "warning: some runs do not repeat at any tolerance, as in chaos; the column 'status' says which");
    return false;
  }
  job.looser = job.state;
  job.looser_sums = job.integrals.sums;
  job.tolerance /= check_ratio;
  return true;
}

}  // namespace appell::sweep
