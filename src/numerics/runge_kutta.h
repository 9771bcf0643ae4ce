#pragma once

#include "numerics/stepper.h"
#include "numerics/tableau.h"

namespace appell::numerics {

/// An embedded explicit pair.
class RungeKutta : public Stepper {
 public:
  RungeKutta(const Ode& ode, int size, const Tableau& tableau);

  bool attempt(double t, double h, const Vector& y, const Vector& f) override;
  bool interpolate(DenseOutput& dense) override;
  [[nodiscard]] int error_order() const override { return tableau_.error_order; }
  /// The greatest product of a step and a rate of decay at which it is stable.
  [[nodiscard]] double stability() const { return tableau_.stability; }

 private:
  /// result = h Σ weights[s] k[s].
  void combine(const Vector& weights, double h, double* result) const;
  bool stage(int s, double t, double h, const Vector& y, Vector& point);

  const Tableau& tableau_;
  std::vector<Vector> k_;
  Vector point_, coarse_;
};

}  // namespace appell::numerics
