// The greatest and least values of readings along a run, by branch and bound on each step's dense output.
#pragma once

#include <array>

#include "numerics/stepper.h"
#include "runtime/compiled_model.h"
#include "sweep/job.h"

namespace appell::sweep {

class Extremes {
 public:
  /// A jump within a wanted reading becomes one of the compiled model's switches, so that no step hides a short pulse.
  Extremes(runtime::CompiledModel& compiled, runtime::Observer& observer, const Request& request);
  void attach(runtime::CompiledModel& compiled, runtime::Observer& observer);

  [[nodiscard]] bool is_empty() const { return wanted_.empty(); }
  [[nodiscard]] const algebra::Exprs& expressions() const { return expressions_; }
  [[nodiscard]] bool reads_unknowns() const { return reads_unknowns_; }
  /// Takes in a row of t and the readings. `best` is empty at first.
  void note(const Vector& row, Vector& best) const;
  /// Takes in a step up to `end`. Throws where a reading has no value.
  void follow(const numerics::DenseOutput& step, double end, double tolerance, Vector& best);

 private:
  using Samples = std::array<double, 5>;

  /// All wanted readings, with the signs that make each a maximum.
  const double* at(double t);
  double noise(int which, double t);
  void search(int which, double from, double to, const Samples& samples, double& best);

  runtime::CompiledModel* compiled_;
  runtime::Observer* observer_;
  std::vector<Extreme> wanted_;
  algebra::Exprs expressions_;
  jit::Routine routine_;
  std::optional<runtime::Peaks> peaks_;
  bool reads_unknowns_ = false;
  const numerics::DenseOutput* step_ = nullptr;
  std::vector<Samples> samples_;
  Vector y_;
  double tolerance_ = 0, noise_ = 0;
  int searched_ = 0;  // halvings, for this reading in this step
};

}  // namespace appell::sweep
