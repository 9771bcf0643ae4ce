// What the integrators have in common. They know nothing of mechanics.
#pragma once

#include <functional>

#include "numerics/sparse.h"

namespace appell::numerics {

struct Ode {
  /// Returns whether the rates are finite.
  std::function<bool(double t, const Vector& y, Vector& rates)> rates;
  std::function<void(double t, const Vector& y, Matrix& jacobian)> jacobian;
  /// The greatest entry of a change at the end y of a step, in units of the error allowed at a share of the tolerance.
  std::function<double(const Vector& change, const Vector& y, double share)> measure;
  double tolerance = 0;
  /// May take the place of `jacobian`, and returns whether it does. Its first rows and columns are those of the rates
  /// and of y. Each further column is a quantity between them, and the further rows are the equations that decide
  /// those.
  std::function<bool(double t, const Vector& y, SparseMatrix& jacobian)> sparse_jacobian = nullptr;
};

/// The solution within a step: y + θ(F₀ + (1 − θ)(F₁ + θ(F₂ + (1 − θ)(F₃ + …)))), with θ from 0 to 1.
struct DenseOutput {
  double t = 0, h = 0;
  Vector y;
  Matrix F;

  /// Makes it the cubic from y, where the rates are `first`, to this end and its rates.
  void join(const Vector& first, const Vector& end, const Vector& last, int more_rows = 0);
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

  Vector end, error, end_rates;

 protected:
  const Ode& ode_;
};

}  // namespace appell::numerics
