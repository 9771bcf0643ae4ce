#include "solve/switches.h"

#include <algorithm>
#include <cmath>

namespace appell::solve {

void SwitchFinder::enclose(double from, double to) {
  const tape::Tape& tape = program_.gaps().tape();
  const int count = from < to ? isize(samples_) : 1;
  for (int k = 0; k < count; ++k) dense_->at(from + (to - from) * k / 4, samples_[k]);
  arguments_.resize(program_.values.size());
  for (const int place : tape.inputs) {
    tape::Interval& range = arguments_[place] = {program_.values[place], program_.values[place]};
    if (place == 0) range = {from, to};
    if (place == 0 || place > isize(dense_->y)) continue;
    // Between samples, the state strays by less than their second differences.
    const auto y = [&](int k) { return samples_[k][place - 1]; };
    double bend = 0;
    range = {y(0), y(0)};
    for (int k = 1; k < count; ++k) {
      range = {std::min(range.low, y(k)), std::max(range.high, y(k))};
      if (k > 1) bend = std::max(bend, std::abs(y(k) - 2 * y(k - 1) + y(k - 2)));
    }
    range = {range.low - bend, range.high + bend};
  }
  tape::enclose(tape, arguments_, gaps_, cells_);
}

bool SwitchFinder::leaves(int branch, bool surely) const {
  const Branch& about = program_.branches()[branch];
  const double held = program_.values[about.place], low = about.flag(gaps_[branch].low),
               high = about.flag(gaps_[branch].high);
  if (std::isnan(held) || std::isnan(low)) return std::isnan(held) != std::isnan(low);
  return surely ? held < low || held > high : held != low || held != high;
}

std::optional<double> SwitchFinder::search(int branch, double from, double to) {
  const auto is_past = [&](double t) {
    enclose(t, t);
    return leaves(branch, true);
  };
  enclose(from, to);
  if (!leaves(branch, false)) return std::nullopt;
  double middle = (from + to) / 2;
  if (--budget_ > 0 && to - from > 1e-9 * dense_->h && from < middle && middle < to) {
    const std::optional<double> early = search(branch, from, middle);
    return early ? early : search(branch, middle, to);
  }
  if (!is_past(to)) return std::nullopt;
  for (int pass = 0; pass < 60 && from < middle && middle < to; ++pass, middle = (from + to) / 2)
    (is_past(middle) ? to : from) = middle;
  return to;
}

std::optional<SwitchFinder::Found> SwitchFinder::first(const DenseOutput& dense, double end) {
  dense_ = &dense;
  enclose(dense.t, end);
  suspects_.clear();
  for (int branch = 0; branch < isize(program_.branches()); ++branch) {
    if (leaves(branch, false)) suspects_.push_back(branch);
  }
  std::optional<Found> found;
  for (const int branch : suspects_) {
    // Ranges cannot clear a gap that stays at 0 by cancellation. Past the budget, only the ends of a stretch count.
    budget_ = program_.branches()[branch].gap.reads(algebra::tiers(algebra::Tier::time)) ? 2000 : 150;
    if (const std::optional<double> t = search(branch, dense.t, found ? found->t : end)) found = {*t, branch};
  }
  return found;
}

}  // namespace appell::solve
