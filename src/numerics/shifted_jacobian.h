// The linear systems (σ I − J) x = b of an implicit step, for a real σ and a complex one.
#pragma once

#include "numerics/sparse_factors.h"
#include "numerics/stepper.h"

namespace appell::numerics {

class ShiftedJacobian {
 public:
  using Complex = std::complex<double>;

  ShiftedJacobian(const Ode& ode, int size) : ode_(ode), n_(size) {}

  /// Takes J at this state.
  void take(double t, const Vector& y);
  /// The spectral radius of J, roughly.
  [[nodiscard]] double fastest_rate() const { return fastest_; }
  void factor(double real_shift, Complex complex_shift);
  void solve(Vector& x);
  void solve(std::vector<Complex>& x);

 private:
  void multiply(Vector& x);

  const Ode& ode_;
  int n_;
  bool is_sparse_ = false;
  double fastest_ = 0;
  Matrix dense_;
  Lu<double> real_lu_;
  Lu<Complex> complex_lu_;
  SparseMatrix sparse_;
  SparseLu<double> sparse_real_lu_, inner_lu_;  // the latter of the equations for the quantities between
  SparseLu<Complex> sparse_complex_lu_;
};

}  // namespace appell::numerics
