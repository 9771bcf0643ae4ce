#pragma once

#include <array>

#include "numerics/shifted_jacobian.h"

namespace appell::numerics {

/// Radau IIA of order 5, for stiff systems (Hairer and Wanner 1996, IV.8).
/// Newton's method runs in the eigenvectors of the tableau: one real system and one complex.
class Radau : public Stepper {
 public:
  Radau(const Ode& ode, int size);

  bool attempt(double t, double h, const Vector& y, const Vector& f) override;
  bool interpolate(DenseOutput& dense) override;
  [[nodiscard]] int error_order() const override { return 4; }
  /// The last step times the fastest rate of the system, over the most that an explicit step can take.
  [[nodiscard]] double stiffness() const;
  /// Forgets the Jacobian and the last step, after a switch.
  void restart();

 private:
  using Complex = std::complex<double>;

  void refresh(double t, const Vector& y);
  void factor(double h);
  bool converge(double t, double h, const Vector& y);
  void estimate(double h, const Vector& f);

  int n_;
  ShiftedJacobian jacobian_;
  std::array<Vector, 3> Z_, F_;  // each stage's change of y, and its rates
  Vector point_, real_step_;
  std::vector<Complex> complex_step_;
  DenseOutput last_;
  double factored_h_ = 0, jacobian_t_ = 0;
  bool stale_ = true;
};

}  // namespace appell::numerics
