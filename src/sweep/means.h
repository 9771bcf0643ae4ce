// The means of readings over time, by adaptive Gauss–Lobatto quadrature on each step's dense output.
#pragma once

#include "sweep/job.h"
#include "sweep/tracer.h"

namespace appell::sweep {

class Means {
 public:
  Means(runtime::CompiledModel& compiled, runtime::Observer& observer, const Request& request);

  Tracer tracer;

  [[nodiscard]] bool is_empty() const { return wanted_.empty(); }
  /// The integrals before any step.
  [[nodiscard]] Integrals none() const;
  /// Takes in a step up to `end`. Throws where a reading has no value.
  void follow(const numerics::DenseOutput& step, double end, double tolerance, Integrals& integrals);
  /// Appends the means up to t to the row of that time. They are NaN if it is before they count. Throws if one has no
  /// integral.
  void report(double t, const Integrals& integrals, Vector& row) const;

 private:
  using Sums = Eigen::ArrayXd;  // as those of `Integrals`
  struct Panel {
    double from, to;
    Sums left, right, error;
  };

  Sums rule(double from, double to);
  Panel panel(double from, double to, const Sums& whole);
  [[nodiscard]] Sums allowed(const Sums& sizes, double length, double tolerance) const;

  std::vector<Mean> wanted_;
  double after_;
  std::vector<Panel> panels_;
  Vector noise_;  // of each reading, in this step
};

}  // namespace appell::sweep
