#include "simulation/crossing.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace appell::simulation {
namespace {

constexpr int most_ranges = 600, most_samples = 300;
constexpr double longest_sampled = 0.75;  // of the step, so that its halves are sampled and never the whole

class Search {
 public:
  Search(const Signal& signal, double level, double span, double latest)
      : signal_(signal), level_(level), span_(span), latest_(latest), ranges_left_(signal.range ? most_ranges : 0) {}

  [[nodiscard]] bool is_past(double t) const { return !(signal_.at(t) > level_); }

  /// The signal is above the level at `from`.
  std::optional<double> first(double from, double to) {
    if (from >= latest_ || is_clear(from, to)) return std::nullopt;
    const double middle = (from + to) / 2;
    if (samples_left_ > 0 && to - from > finest_share * span_ && from < middle && middle < to) {
      const std::optional<double> early = first(from, middle);
      return early ? early : first(middle, to);
    }
    return bisect([this](double t) { return is_past(t); }, from, to);
  }

 private:
  bool is_clear(double from, double to) {
    if (signal_.range && signal_.range(from, to).low > level_) return true;
    if (--ranges_left_ >= 0 || to - from > longest_sampled * span_) return false;
    --samples_left_;
    std::array<double, 5> height{};
    double bend = 0;
    for (int k = 0; k < 5; ++k) {
      height[k] = signal_.at(k == 4 ? to : from + (to - from) * k / 4) - level_;
      if (k > 1) bend = std::max(bend, std::abs(height[k] - 2 * height[k - 1] + height[k - 2]));
    }
    for (int k = 1; k < 5; ++k) {
      // Between two samples it can turn back only if it bends more than it climbs.
      const double dip = std::max(0.0, 2 * bend - std::abs(height[k] - height[k - 1]));
      if (!(height[k] > dip && height[k - 1] > dip)) return false;
    }
    return true;
  }

  const Signal& signal_;
  double level_, span_, latest_;
  int ranges_left_, samples_left_ = most_samples;
};

}  // namespace

Signal Signal::negated() const {
  Signal result{[this](double t) { return -at(t); }, nullptr};
  if (!range) return result;
  result.range = [this](double from, double to) {
    const tape::Interval bounds = range(from, to);
    return tape::Interval{-bounds.high, -bounds.low};
  };
  return result;
}

std::optional<double> first_fall(const Signal& signal, double level, double from, double to, double latest) {
  Search search(signal, level, to - from, latest);
  return search.is_past(from) ? from : search.first(from, to);
}

}  // namespace appell::simulation
