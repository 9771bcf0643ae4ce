// Finds where, within a step, the state of a contact ends or the motion leaves a switch.
#pragma once

#include "runtime/compiled_model.h"
#include "simulation/crossing.h"
#include "simulation/ranges.h"

namespace appell::simulation {

class ContactGuard {
 public:
  explicit ContactGuard(CompiledModel& compiled) : compiled_(&compiled), ranges_(compiled.workspace) {}
  void attach(CompiledModel& compiled) {
    compiled_ = &compiled;
    ranges_.attach(compiled.workspace);
  }

  /// Whether ranges over this dense output show that no state ends. A rough one will do.
  bool is_clear(const DenseOutput& dense);

  struct Found {
    double t;
    std::optional<int> point;  ///< none for a switch
  };
  std::optional<Found> first(const DenseOutput& dense, double end);

 private:
  /// The open points whose gaps may close or, if they are idle, rise.
  std::vector<int> suspects(const DenseOutput& dense, double end);
  std::optional<double> first_closing(int point, const DenseOutput& dense, double end);
  std::optional<Found> first_exhausted(const DenseOutput& dense, double end);

  CompiledModel* compiled_;
  StepRanges ranges_;
  std::map<int, jit::Routine> gaps_;  // of each point that has been suspected
  Vector point_;
};

}  // namespace appell::simulation
