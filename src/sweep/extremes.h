// The greatest and least values of readings along a run, by branch and bound on each step's dense output.
#pragma once

#include <array>

#include "sweep/job.h"
#include "sweep/tracer.h"

namespace appell::sweep {

class Extremes {
 public:
  Extremes(runtime::CompiledModel& compiled, runtime::Observer& observer, const Request& request);

  Tracer tracer;

  [[nodiscard]] bool is_empty() const { return wanted_.empty(); }
  /// The extremes before any value.
  [[nodiscard]] Vector none() const;
  /// Takes in a step up to `end`. Throws where a reading has no value.
  void follow(const numerics::DenseOutput& step, double end, double tolerance, Vector& best);
  /// Takes in the row of t and the readings at the time t, and appends the extremes to it. They are NaN if that is
  /// before they count.
  void report(double t, Vector& best, Vector& row) const;

 private:
  using Samples = std::array<double, 5>;

  /// What makes a wanted reading a maximum.
  [[nodiscard]] double sign(int which) const { return wanted_[which].greatest ? 1 : -1; }
  void search(int which, double from, double to, const Samples& samples, double& best);

  std::vector<Extreme> wanted_;
  double after_;
  std::vector<Samples> samples_;
  double tolerance_ = 0, noise_ = 0;
  int searched_ = 0;  // halvings, for this reading in this step
};

}  // namespace appell::sweep
