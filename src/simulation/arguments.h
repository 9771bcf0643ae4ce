// Steps that cannot skip. An error estimate sees only what the stages sample, and so misses a bump between two of them,
// or a wave that they all meet at one phase. But such a feature needs a nonlinear function, and its argument is smooth
// where the function is not. So a step may carry each argument only so far as the stages can resolve the function.
#pragma once

#include <array>

#include "numerics/stepper.h"
#include "runtime/compiled_model.h"

namespace appell::simulation {

using namespace runtime;

struct Argument {
  enum class Kind {
    phase,    ///< of a sine or a cosine
    narrow,   ///< of a function that does all it does near 0: exp, tanh, atan, sinh, cosh
    divisor,  ///< of a quotient, a root or a logarithm, which are steep where it is small beside its other values
  };

  Kind kind = Kind::phase;
  Expr value;  ///< with flags; it is constant while the branch that reads it is not taken
};

constexpr double widest_phase = 3;   ///< radians in a step: a product of two such waves has one period there
constexpr double widest_narrow = 3;  ///< near 0
/// Away from 0, how far an argument may vary beside its least distance from 0. A parabola with its vertex between two
/// samples varies by seven times that or more.
constexpr double widest_approach = 2.5;

class Arguments {
 public:
  /// Of all that decides the motion, and of `watched`: what else must not be stepped over.
  Arguments(CompiledModel& compiled, const Exprs& watched);
  void attach(Workspace& workspace) { workspace_ = &workspace; }

  [[nodiscard]] const std::vector<Argument>& list() const { return list_; }
  /// False if some function reads what only a solve or a quadrature gives.
  [[nodiscard]] bool are_complete() const { return complete_; }

  /// How many times too long a step is for them; at most 1 if it is not. An argument that varies by no more than an
  /// error of `blur` in the state would make it cannot be resolved, and does not count.
  double strain(const DenseOutput& step, const Vector& blur);
  /// The greatest change that a change of the state makes to a phase, or to a narrow argument beside its distance from
  /// 0. So an angle is no less exact after a thousand turns, and a steep friction law is followed within its slope.
  double shift(double t, const Vector& y, const Vector& change);

 private:
  const double* slopes(double t, const Vector& y, const Vector& change);

  Workspace* workspace_;
  std::vector<Argument> list_;
  bool complete_ = true, only_phases_ = true, shifts_ = false;
  int first_change_ = 0;
  jit::Routine values_, slopes_;  // the second gives the values, and then their changes
  Vector low_, high_, point_;
};

}  // namespace appell::simulation
