// What the integrators have in common. They know nothing of mechanics.
#pragma once

#include <functional>

#include "solve/linear.h"

namespace appell::solve {

struct Ode {
  /// Returns whether the rates are finite.
  std::function<bool(double t, const Vector& y, Vector& rates)> rates;
  std::function<void(double t, const Vector& y, Matrix& jacobian)> jacobian;
  double tolerance = 1e-6;
  double least = 1;  ///< the size below which the tolerance is absolute

  /// The greatest entry of a change of y, in units of the tolerance, which is both relative and absolute.
  [[nodiscard]] double measure(const Vector& change, const Vector& y) const;
};

/// The solution within a step: y + θ(F₀ + (1 − θ)(F₁ + θ(F₂ + (1 − θ)(F₃ + …)))), with θ from 0 to 1.
struct DenseOutput {
  double t = 0, h = 0;
  Vector y;
  Matrix F;

  void at(double time, Vector& result) const;
};

class Stepper {
 public:
  Stepper(const Ode& ode, int size) : end(size), error(size), end_rates(size), ode_(ode) {}
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  /// Tries a step from y, whose rates are f, and sets the three results. Returns false if it gives no numbers.
  virtual bool attempt(double t, double h, const Vector& y, const Vector& f) = 0;
  /// Of the step last attempted, which began at the dense output's t, h and y.
  virtual bool interpolate(DenseOutput& dense) = 0;
  /// The error estimate goes as the step to this power.
  [[nodiscard]] virtual int error_order() const = 0;
  /// The last step times the fastest rate of the system, over the most that an explicit step can take.
  [[nodiscard]] virtual double stiffness() const = 0;

  Vector end, error, end_rates;

 protected:
  const Ode& ode_;
};

}  // namespace appell::solve
