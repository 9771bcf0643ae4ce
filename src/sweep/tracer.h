// Some of a run's columns, at any time within a step.
#pragma once

#include "numerics/stepper.h"
#include "runtime/compiled_model.h"

namespace appell::sweep {

class Tracer {
 public:
  /// Column 0 is t, and the observer's readings follow. A jump within a column becomes one of the compiled model's
  /// switches, so that no step hides a short pulse; and `with_kinks`, a kink does too.
  Tracer(runtime::CompiledModel& compiled, runtime::Observer& observer, const std::vector<int>& columns,
         bool with_kinks);
  void attach(runtime::CompiledModel& compiled, runtime::Observer& observer);

  [[nodiscard]] const algebra::Exprs& expressions() const { return expressions_; }
  [[nodiscard]] bool reads_unknowns() const { return reads_unknowns_; }

  /// Turns to a step, and returns the last time at which to look if it is kept from `from` to `end`.
  double enter(const numerics::DenseOutput& step, double from, double end);
  /// All the columns. Throws where one has no value.
  const double* at(double t);
  /// How much of one column is rounding.
  double noise(int which, double t);

 private:
  runtime::CompiledModel* compiled_;
  runtime::Observer* observer_;
  algebra::Exprs expressions_;
  jit::Routine routine_, flagged_;  // the second serves along a switch
  std::optional<runtime::Peaks> peaks_;
  bool reads_unknowns_ = false;
  const numerics::DenseOutput* step_ = nullptr;
  numerics::Vector y_;
};

/// The `column` of each.
template <class Wanted>
std::vector<int> columns_of(const std::vector<Wanted>& wanted) {
  std::vector<int> columns(wanted.size());
  std::ranges::transform(wanted, columns.begin(), &Wanted::column);
  return columns;
}

}  // namespace appell::sweep
