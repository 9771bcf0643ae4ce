#include "sweep/means.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "algebra/legendre.h"

namespace appell::sweep {
namespace {

using algebra::isize;

constexpr int lobatto_points = 5;
/// A step's integrals are sought to this share of the tolerance, and not beyond rounding.
constexpr double integral_share = 0.1, integral_rounding = 1e-14;
/// With so many panels it may be following rounding. It measures that, and ignores what is within so many times it.
constexpr int suspicious_panels = 4, most_panels = 200;
constexpr double integral_noise_margin = 10;
/// A panel of this share of the step, and of the time, is not halved.
constexpr double thinnest_of_step = 1e-13, thinnest_of_time = 1e-15;
/// Where so small a share of the time leaves such a share of the whole integral in doubt, the reading has a pole.
constexpr double pole_width = 1e-9, pole_doubt = 1e-6;

}  // namespace

Means::Means(runtime::CompiledModel& compiled, runtime::Observer& observer, const Request& request)
    : tracer(compiled, observer, columns_of(request.means), true), wanted_(request.means), after_(request.after) {}

Integrals Means::none() const {
  const Sums zeros = Sums::Zero(2 * std::ssize(wanted_));
  return {zeros, zeros, zeros};
}

Means::Sums Means::rule(double from, double to) {
  // With the ends among the nodes, no jump can hide between a panel's edge and its first node.
  static const algebra::LegendreRule lobatto(algebra::LegendreRule::Kind::lobatto, lobatto_points);
  Sums sums = Sums::Zero(2 * std::ssize(wanted_));
  for (int k = 0; k < lobatto_points; ++k) {
    const double* values = tracer.at(std::min(to, from + (to - from) * lobatto.x[k]));
    for (Eigen::Index i = 0; i < std::ssize(wanted_); ++i) {
      sums[2 * i] += lobatto.weights[k] * values[i];
      sums[2 * i + 1] += lobatto.weights[k] * values[i] * values[i];
    }
  }
  sums *= to - from;
  return sums;
}

Means::Panel Means::panel(double from, double to, const Sums& whole) {
  Panel result{from, to, rule(from, (from + to) / 2), rule((from + to) / 2, to), {}};
  result.error = (result.left + result.right - whole).abs();
  return result;
}

/// The error that a step's integrals may have, if the panels' own add up to these `sizes` without their signs.
Means::Sums Means::allowed(const Sums& sizes, double length, double tolerance) const {
  Sums result = std::max(integral_share * tolerance, integral_rounding) * sizes;
  for (Eigen::Index i = 0; i < std::ssize(wanted_); ++i) {
    const double noise = integral_noise_margin * noise_[i];
    result[2 * i] += noise * length;
    result[2 * i + 1] += wanted_[i].of_square ? noise * (2 * sizes[2 * i] + noise * length) : INFINITY;
  }
  return result.max(std::numeric_limits<double>::min());
}

void Means::follow(const numerics::DenseOutput& step, double end, double tolerance, Integrals& integrals) {
  const double from = std::max(step.t, after_);
  if (is_empty() || end <= from) return;
  const double to = tracer.enter(step, from, end);
  if (to == from) return;
  noise_.assign(wanted_.size(), 0);
  panels_.clear();
  panels_.push_back(panel(from, to, rule(from, to)));

  // Halve the worst panel until the errors sum to little.
  Sums sums, sizes, errors;
  for (;;) {
    for (Sums* each : {&sums, &sizes, &errors}) each->setZero(integrals.sums.size());
    for (const Panel& each : panels_) {
      sums += each.left + each.right;
      sizes += each.left.abs() + each.right.abs();
      errors += each.error;
    }
    const Sums limit = allowed(sizes, to - from, tolerance);
    if ((errors <= limit).all() || isize(panels_) == most_panels) break;
    const auto worst =
        std::ranges::max_element(panels_, {}, [&](const Panel& each) { return (each.error / limit).maxCoeff(); });
    const Panel& whole = *worst;
    const double middle = (whole.from + whole.to) / 2;
    if (whole.to - whole.from <= thinnest_of_step * (to - from) + thinnest_of_time * to) break;
    for (int i = 0; isize(panels_) == suspicious_panels && i < isize(wanted_); ++i) noise_[i] = tracer.noise(i, middle);
    std::array halves = {panel(whole.from, middle, whole.left), panel(middle, whole.to, whole.right)};
    *worst = std::move(halves[0]);
    panels_.push_back(std::move(halves[1]));
  }
  integrals.sums += sums * ((end - from) / (to - from));
  integrals.sizes += sizes;
  for (const Panel& each : panels_) {
    if (each.to - each.from < pole_width * (end - after_)) integrals.doubts += each.error;
  }
}

void Means::report(double t, const Integrals& integrals, Vector& row) const {
  for (int i = 0; i < isize(wanted_); ++i) {
    const auto [column, of_square] = wanted_[i];
    const int sum = 2 * i + (of_square ? 1 : 0);
    if (!(integrals.doubts[sum] <= pole_doubt * integrals.sizes[sum]))
      throw Error("a column of --mean or --rms grows without bound on the way", "", Error::Kind::computation);
    double value = NAN;
    if (t == after_) value = of_square ? std::abs(row[column]) : row[column];  // the limit of a short time
    if (t > after_) {
      const double mean = integrals.sums[sum] / (t - after_);
      value = of_square ? std::sqrt(mean) : mean;
    }
    row.push_back(value + 0.0);  // no -0
  }
}

}  // namespace appell::sweep
