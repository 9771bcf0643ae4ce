#include "sweep/extremes.h"

#include <algorithm>
#include <cmath>

namespace appell::sweep {

using namespace algebra;

namespace {

/// An extreme is sought to this share of the tolerance, and never beyond its last digit.
constexpr double extreme_share = 0.01, last_digit = 1e-15;
/// A search that has halved so often may be following rounding. It measures that, and ignores what is within so many
/// times it.
constexpr int suspicious_halvings = 4, most_halvings = 400;
constexpr double noise_margin = 10;

}  // namespace

Extremes::Extremes(runtime::CompiledModel& compiled, runtime::Observer& observer, const Request& request)
    : tracer(compiled, observer, columns_of(request.extremes), false),
      wanted_(request.extremes),
      after_(request.after),
      samples_(wanted_.size()) {}

Vector Extremes::none() const {
  Vector best(wanted_.size());
  for (int i = 0; i < isize(best); ++i) best[i] = -sign(i) * INFINITY;
  return best;
}

void Extremes::report(double t, Vector& best, Vector& row) const {
  for (int i = 0; i < isize(wanted_); ++i) {
    const double value = row[wanted_[i].column];
    if (t >= after_) best[i] = wanted_[i].greatest ? std::max(best[i], value) : std::min(best[i], value);
    row.push_back(t >= after_ ? best[i] : NAN);
  }
}

void Extremes::follow(const numerics::DenseOutput& step, double end, double tolerance, Vector& best) {
  const double from = std::max(step.t, after_);
  if (is_empty() || (end <= after_ && step.t < after_)) return;
  const double to = tracer.enter(step, from, end);
  tolerance_ = tolerance;
  for (int k = 0; k < 5; ++k) {
    const double* values = tracer.at(from + (to - from) * k / 4);
    for (int i = 0; i < isize(wanted_); ++i) samples_[i][k] = sign(i) * values[i];
  }
  for (int i = 0; i < isize(wanted_); ++i) {
    double greatest = sign(i) * best[i];
    noise_ = searched_ = 0;
    search(i, from, to, samples_[i], greatest);
    best[i] = sign(i) * greatest + 0.0;  // no -0
  }
}

void Extremes::search(int which, double from, double to, const Samples& samples, double& best) {
  const auto& f = samples;
  const auto highest = std::max_element(f.begin(), f.end());
  best = std::max(best, *highest);
  double bend = 0;
  for (int k = 2; k < 5; ++k) bend = std::max(bend, std::abs(f[k] - 2 * f[k - 1] + f[k - 2]));
  const double middle = (from + to) / 2,
               enough = best + std::max(extreme_share * tolerance_, last_digit) * std::abs(best);
  // The half with the highest sample goes first, since what it finds may clear the other.
  const int likelier = highest - f.begin() > 2 ? 1 : 0;
  for (const int half : {likelier, 1 - likelier}) {
    // Between two samples it can turn back only if it bends more than it climbs.
    const auto may_exceed = [&](int k) {
      const double rise = 2 * bend - std::abs(f[k + 1] - f[k]);
      return rise > noise_margin * noise_ && std::max(f[k], f[k + 1]) + std::min(rise, bend) > std::max(enough, best);
    };
    const int k = 2 * half;
    if (!(may_exceed(k) || may_exceed(k + 1)) || middle <= from || middle >= to || ++searched_ > most_halvings)
      continue;
    if (searched_ == suspicious_halvings) noise_ = tracer.noise(which, middle);
    const double a = half == 0 ? from : middle, b = half == 0 ? middle : to;
    const double early = sign(which) * tracer.at(a + (b - a) / 4)[which],
                 late = sign(which) * tracer.at(b - (b - a) / 4)[which];
    search(which, a, b, {f[k], early, f[k + 1], late, f[k + 2]}, best);
  }
}

}  // namespace appell::sweep
