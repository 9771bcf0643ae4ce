#pragma once

#include "solve/stepper.h"
#include "solve/tableau.h"

namespace appell::solve {

/// An embedded explicit pair.
class RungeKutta : public Stepper {
 public:
  RungeKutta(const Ode& ode, int size, const Tableau& tableau);

  bool attempt(double t, double h, const Vector& y, const Vector& f) override;
  bool interpolate(DenseOutput& dense) override;
  [[nodiscard]] int error_order() const override { return tableau_.error_order; }
  [[nodiscard]] double stiffness() const override { return stiffness_; }

 private:
  /// result = h Σ weights[s] k[s].
  void combine(const Vector& weights, double h, double* result) const;
  bool stage(int s, double t, double h, const Vector& y, Vector& point);

  const Tableau& tableau_;
  std::vector<Vector> k_;
  Vector point_, coarse_;
  double stiffness_ = 0;
};

}  // namespace appell::solve
