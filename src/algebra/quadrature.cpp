#include "algebra/quadrature.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <utility>

#include "algebra/legendre.h"

namespace appell::algebra {
namespace {

constexpr int points = 9;
constexpr double no_value = std::numeric_limits<double>::quiet_NaN();
/// Shares of ∫|f|: the error that is sought, the most that is accepted, and the most that may be put down to the
/// rounding of the nodes' places.
constexpr double wanted_error = 1e-13, accepted_error = 1e-9, accepted_noise = 1e-5;
/// The share of its distance from 0 by which rounding blurs a node's place.
constexpr double place_rounding = 2e-15;
/// An integrand that stays below this on average and never settles is the rounding of terms of the size 1.
constexpr double bare_rounding = 1e-14;
/// The first cut is uneven, to break any symmetry.
constexpr double first_cut = 0.437;
/// Limits of work: the halvings that resolve the features, their depth, and those that the error may ask for.
constexpr int max_splits = 20'000, max_split_depth = 80, base_passes = 2000, passes_per_cut = 50;

thread_local const std::function<bool()>* watcher = nullptr;

bool is_called_off() { return watcher != nullptr && !(*watcher)(); }

/// A rule's result on one stretch, with ∫|f| and what the rounding of the nodes' places may add.
struct Estimate {
  double value = 0, size = 0, noise = 0;
};

struct Panel {
  double from, to, left, right, size, noise, error;
  bool operator<(const Panel& other) const { return error < other.error; }
};

/// Appends the edges up to `to` of panels that are not coarse. Returns false past the limit of work.
bool split_until_resolved(double from, double to, int depth, const IsCoarse& is_coarse, std::vector<double>& edges,
                          int& splits) {
  const double middle = (from + to) / 2, half = (to - from) / 2;
  if (depth == max_split_depth || half <= 4 * place_rounding * std::abs(middle) || !is_coarse(middle, half)) {
    edges.push_back(to);
    return true;
  }
  if (++splits > max_splits) return false;
  return split_until_resolved(from, middle, depth + 1, is_coarse, edges, splits) &&
         split_until_resolved(middle, to, depth + 1, is_coarse, edges, splits);
}

}  // namespace

QuadratureWatch::QuadratureWatch(std::function<bool()> proceed)
    : proceed_(std::move(proceed)), previous_(std::exchange(watcher, &proceed_)) {}

QuadratureWatch::~QuadratureWatch() { watcher = previous_; }

double quadrature(const std::function<double(double)>& f, double a, double b, std::vector<double> cuts,
                  const IsCoarse& is_coarse) {
  if (!std::isfinite(b - a) || is_called_off()) return no_value;
  if (b < a) return -quadrature(f, b, a, std::move(cuts), is_coarse);
  // With the ends among the nodes, no jump of the integrand can hide between a piece's edge and its first node.
  static const LegendreRule rule(LegendreRule::Kind::lobatto, points);
  // At a cut, each piece takes the value just on its own side.
  const double inset = cuts.empty() ? 0 : place_rounding * std::max(std::abs(a), std::abs(b));
  const auto apply = [&](double from, double to) {
    Estimate sum;
    double low = INFINITY, high = -low;
    for (int i = 0; i < points; ++i) {
      const double s = i + 1 == points ? to : from + (to - from) * rule.x[i];
      const double value = f(i == 0 ? s + inset : i + 1 == points ? s - inset : s);
      if (!std::isfinite(value) && (s == a || s == b)) continue;  // an end may be singular: refinement decides
      sum.value += (to - from) * rule.weights[i] * value;
      sum.size += (to - from) * rule.weights[i] * std::abs(value);
      std::tie(low, high) = std::pair(std::min(low, value), std::max(high, value));
    }
    sum.noise =
        std::max(high - low, 0.0) * std::numeric_limits<double>::epsilon() * std::max(std::abs(from), std::abs(to));
    return sum;
  };

  std::priority_queue<Panel> pieces;
  double error = 0, size = 0;
  const auto add = [&](double from, double to, double whole) {
    const Estimate left = apply(from, (from + to) / 2), right = apply((from + to) / 2, to);
    const double noise = left.noise + right.noise, change = std::abs(left.value + right.value - whole);
    const Panel piece{from, to, left.value, right.value, left.size + right.size, noise, change <= noise ? 0 : change};
    pieces.push(piece);
    error += piece.error;
    size += piece.size;
  };
  const std::size_t passes = base_passes + passes_per_cut * cuts.size();
  cuts.insert(cuts.end(), {a, a + first_cut * (b - a), b});
  std::sort(cuts.begin(), cuts.end());
  if (is_coarse) {
    std::vector<double> edges = {cuts[0]};
    int splits = 0;
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      if (!split_until_resolved(cuts[i - 1], cuts[i], 0, is_coarse, edges, splits)) return no_value;
    }
    cuts = std::move(edges);
  }
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    if (cuts[i] - cuts[i - 1] > 2 * inset) add(cuts[i - 1], cuts[i], apply(cuts[i - 1], cuts[i]).value);
  }
  // Halve the worst piece until the errors sum to little.
  for (std::size_t pass = 0; pass < passes + 2 * cuts.size() && error > wanted_error * size && pieces.top().error > 0;
       ++pass) {
    const Panel worst = pieces.top();
    pieces.pop();
    error -= worst.error;
    size -= worst.size;
    add(worst.from, (worst.from + worst.to) / 2, worst.left);
    add((worst.from + worst.to) / 2, worst.to, worst.right);
  }
  double sum = 0, noise = 0;
  for (error = 0; !pieces.empty(); pieces.pop()) {
    sum += pieces.top().left + pieces.top().right;
    noise += pieces.top().noise;
    error += pieces.top().error;
  }
  // A range that is itself little more than rounding is as well known as it can be.
  const bool is_sliver = (b - a) * accepted_noise <= place_rounding * std::max(std::abs(a), std::abs(b));
  const bool settled = error <= accepted_error * size && (noise <= accepted_noise * size || is_sliver);
  return settled || size < bare_rounding * (b - a) ? sum : no_value;
}

}  // namespace appell::algebra
