// Finds where a function of the motion first falls to a level within a step, though it may rise again before the end.
#pragma once

#include <cmath>
#include <functional>
#include <optional>

#include "tape/interval.h"

namespace appell::simulation {

/// Of a step: a stretch that is not halved again, but judged by its ends.
constexpr double finest_share = 1e-9;

struct Signal {
  std::function<double(double t)> at;
  /// Bounds over a stretch of time. With none, or where cancellation makes them too wide to be of use, a stretch is
  /// judged by samples and their second differences.
  std::function<tape::Interval(double from, double to)> range;

  [[nodiscard]] Signal negated() const;
};

/// The time, to the last bit, at which a test that fails at `from` has come to hold; nothing if it fails at `to` too.
template <class Test>
std::optional<double> bisect(const Test& is_past, double from, double to) {
  if (!is_past(to)) return std::nullopt;
  constexpr int most_halvings = 60;  // more than a double has digits
  for (int pass = 0; pass < most_halvings; ++pass) {
    const double middle = (from + to) / 2;
    if (!(from < middle && middle < to)) break;
    (is_past(middle) ? to : from) = middle;
  }
  return to;
}

/// The first time at which the signal is at or below the level, or is no number. What comes after `latest` is not
/// sought.
std::optional<double> first_fall(const Signal& signal, double level, double from, double to, double latest = INFINITY);

}  // namespace appell::simulation
