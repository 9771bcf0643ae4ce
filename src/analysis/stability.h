// Modes, and the verdict on an equilibrium. A verdict is given only where the linear model proves it.
#pragma once

#include "analysis/equilibrium.h"
#include "analysis/linearization.h"

namespace appell::analysis {

/// With its shape scaled. `units` are those of the states, the first of which are `coordinates`.
Mode mode_of(Complex eigenvalue, std::vector<Complex> shape, const Vector& units, int coordinates);
/// Of the eigenvalues that are not 0. The first states are `coordinates`.
std::vector<Mode> modes_of(const LinearModel& linear, int coordinates);

/// Judges each equilibrium that `statics` finds: by the eigenvalues, where the model has the mass for them; and a large
/// one by its energy. It compiles the model's motion once.
class StabilityJudge {
 public:
  StabilityJudge(mechanics::System& system, Statics& statics) : system_(system), statics_(statics) {}

  Stability operator()(const text::Notify& notify);

 private:
  /// Nothing, if the model has no motion here.
  std::optional<LinearModel> linearize();

  mechanics::System& system_;
  Statics& statics_;
  bool has_tried_ = false;
  std::unique_ptr<CompiledModel> compiled_;
  std::optional<Linearizer> linearizer_;
};

}  // namespace appell::analysis
