#include "analysis/stability_changes.h"

#include <algorithm>
#include <deque>
#include <map>

#include "appell/error.h"

namespace appell::analysis {
namespace {

using numerics::Complex;
using numerics::Spectrum;
using Family = std::function<Spectrum(double)>;

/// As shares of the range: the widest gap that the search leaves, the narrowest that it looks into, and how well it
/// places a change.
constexpr double widest_gap = 1.0 / 24, narrowest_gap = 1e-6, change_width = 1e-11;
/// Below this share of the range, an interval whose ends differ is taken to hold one change.
constexpr double single_change_gap = 1e-3;
/// A margin that changes by this factor over an interval may vanish within it.
constexpr double suspect_ratio = 1.9;
/// The most values that the search adds where margins are suspect, times the number of states.
constexpr std::size_t search_effort = 16'000;

/// What must pass through 0 before the verdict can change. While a mode grows, that is its rate. Else it is each rate
/// of decay, and each distance between neighbours in frequency: a pair leaves the axis only where two meet.
std::vector<double> margins_of(const Spectrum& spectrum) {
  std::vector<Complex> values = spectrum.values;
  std::erase(values, 0.0);
  std::vector<double> margins(values.size());
  std::ranges::transform(values, margins.begin(), [](Complex value) { return value.real(); });
  std::ranges::sort(margins, std::greater<>());
  if (spectrum.growing > 0) return {margins[0]};
  std::ranges::sort(values, {}, [](Complex z) { return z.imag(); });
  for (std::size_t k = values.size() / 2; k < values.size(); ++k) {
    if (k > 0) margins.push_back(values[k].imag() - values[k - 1].imag() - values[k].real() - values[k - 1].real());
  }
  return margins;
}

bool is_suspect(const Spectrum& first, const Spectrum& middle, const Spectrum& last) {
  const std::vector<double> a = margins_of(first), b = margins_of(middle), c = margins_of(last);
  if (a.size() != b.size() || b.size() != c.size()) return true;
  for (std::size_t k = 0; k < a.size(); ++k) {
    const auto [least, most] = std::minmax({std::abs(a[k]), std::abs(b[k]), std::abs(c[k])});
    if (most > suspect_ratio * least) return true;
  }
  return false;
}

/// Adds values to those that are known, the widest intervals first.
void refine(const Family& family, std::map<double, Spectrum>& known, bool counts) {
  const double range = known.rbegin()->first - known.begin()->first;
  std::deque<std::pair<double, double>> open;
  for (auto at = known.begin(); std::next(at) != known.end(); ++at) open.emplace_back(at->first, std::next(at)->first);
  std::size_t left = search_effort / std::max<std::size_t>(known.begin()->second.values.size(), 4);
  for (; !open.empty(); open.pop_front()) {
    const auto [from, to] = open.front();
    const double middle = (from + to) / 2;
    const bool wide = to - from > widest_gap * range;
    if (to - from < narrowest_gap * range || known.contains(middle) || (!wide && left == 0)) continue;
    if (to - from < single_change_gap * range && known.at(from).growing != known.at(to).growing) continue;
    left -= wide ? 0 : 1;
    try {
      known.emplace(middle, family(middle));
    } catch (const Error&) {
      if (counts) return;
      continue;  // the user did not ask for this value
    }
    if (to - from <= 2 * widest_gap * range && !is_suspect(known.at(from), known.at(middle), known.at(to))) continue;
    open.emplace_back(from, middle);
    open.emplace_back(middle, to);
  }
}

/// Halves each interval whose ends differ in how many modes grow.
void bisect(const Family& family, double from, const Spectrum& first, double to, const Spectrum& last, double width,
            std::vector<RootLocus::Change>& changes) {
  if (first.growing == last.growing) return;
  const double middle = (from + to) / 2;
  if (std::abs(to - from) > width && middle != from && middle != to) {
    const Spectrum between = family(middle);
    bisect(family, from, first, middle, between, width, changes);
    bisect(family, middle, between, to, last, width, changes);
  } else if (first.growing == 0 || last.growing == 0) {
    const std::vector<Complex>& values = (first.growing > 0 ? first : last).values;
    // Where none has left the axis yet, the two that have met are the ones.
    const auto rank = [&values](const Complex& z) {
      double nearest = INFINITY;
      for (const Complex& other : values) nearest = &other == &z ? nearest : std::min(nearest, std::abs(other - z));
      return std::tuple(z.real(), z != 0.0, -nearest);
    };
    changes.push_back({middle, last.growing == 0, std::abs(std::ranges::max_element(values, {}, rank)->imag())});
  }
}

}  // namespace

std::vector<RootLocus::Change> find_changes(const Family& family, const std::vector<double>& values,
                                            const std::vector<Spectrum>& spectra, bool counts) {
  std::map<double, Spectrum> known;
  for (std::size_t i = 0; i < values.size(); ++i) known.emplace(values[i], spectra[i]);
  refine(family, known, counts);
  const double width = change_width * std::abs(values.back() - values.front());
  std::vector<RootLocus::Change> changes;
  for (auto at = known.begin(), next = std::next(at); next != known.end(); at = next++) {
    try {
      bisect(family, at->first, at->second, next->first, next->second, width, changes);
    } catch (const Error&) {
      if (!counts) throw;
      bisect(family, at->first, at->second, next->first, next->second, INFINITY, changes);
    }
  }
  if (values.back() < values.front()) {
    std::ranges::reverse(changes);
    for (RootLocus::Change& change : changes) change.becomes_stable = !change.becomes_stable;
  }
  return changes;
}

}  // namespace appell::analysis
