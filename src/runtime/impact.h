// Frictionless impacts. Positions stand still while the impulses P of the gaps g, with G = ∂g/∂π, change the
// velocities:
//   M dv + Aᵀ dΛ = Gᵀ dP,   A dv = 0,   P ≥ 0,   g'₊ ≥ −r g'₋, and equal wherever P > 0.
#pragma once

#include "runtime/compiled_model.h"

namespace appell::runtime {

/// Throws if a bounce of the model has no meaning, as far as that shows without a state.
void check_bounces(mechanics::System& system);

class Impact {
 public:
  /// Compiles for all bounces of the model, of which there must be one. Events go by their number in the model.
  explicit Impact(CompiledModel& compiled);
  void attach(CompiledModel& compiled) {
    compiled_ = &compiled;
    solver_.attach(compiled.workspace);
  }

  /// Takes natural sizes, and checks the restitutions that parameters decide, at the workspace's present state.
  void start();
  /// Bounces those of the closed gaps that are closing, together; then those that this makes close, and so on.
  /// Returns how many impulses there were.
  long resolve(const std::vector<int>& closed, double t, Vector& y);

  /// g' and g'', for an evaluator. The second reads the accelerations.
  [[nodiscard]] Expr rate(int event) const { return gaps_.at(event).rate; }
  [[nodiscard]] Expr acceleration(int event) const { return gaps_.at(event).acceleration; }

 private:
  struct Gap {
    Expr rate, acceleration, restitution;
    int place = 0;  ///< among the routine's results, of its rate, its restitution and its row of G
  };

  void evaluate(const Vector& v);
  [[nodiscard]] const double* results_of(int event) const { return routine_.last_results() + gaps_.at(event).place; }
  Vector slope(const Vector& v);
  [[nodiscard]] Error failure(const std::string& cause, const std::string& cure) const;

  CompiledModel* compiled_;
  int n_, first_velocity_;
  std::map<int, Gap> gaps_;
  jit::Routine routine_;
  ImpulseSolver solver_;
  std::vector<int> closing_;
  Vector misses_;    // (1 + r) g'₋ of each closing gap
  long struck_ = 0;  // how many of them took an impulse
};

/// The error for a gap that would have to stay closed.
Error endless_bouncing(const model::Model& model, int event, double t);

}  // namespace appell::runtime
