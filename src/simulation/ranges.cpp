#include "simulation/ranges.h"

#include <algorithm>
#include <cmath>

namespace appell::simulation {

void StepRanges::look_at(const DenseOutput& dense) {
  dense_ = &dense;
  sampled_.reset();
}

const std::vector<tape::Interval>& StepRanges::operator()(const tape::Tape& tape, double from, double to) {
  const int count = from < to ? isize(samples_) : 1;
  if (sampled_ != std::pair(from, to)) {
    for (int k = 0; k < count; ++k) dense_->at(from + (to - from) * k / 4, samples_[k]);
    sampled_ = {from, to};
  }
  arguments_.resize(workspace_->values.size());
  for (const int place : tape.inputs) {
    tape::Interval& range = arguments_[place] = {workspace_->values[place], workspace_->values[place]};
    if (place == 0) range = workspace_->direction > 0 ? tape::Interval{from, to} : tape::Interval{-to, -from};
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
  tape::enclose(tape, arguments_, results_, cells_);
  return results_;
}

}  // namespace appell::simulation
