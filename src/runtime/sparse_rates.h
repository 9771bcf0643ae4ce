// The linear equations of motion of a large model, as a sparse system:
//   dy′ = f_y dy + f_z dz,   G_y dy + G_z dz = 0.
// The unknowns z and the cuts of `SparseJacobian` stay in it, since eliminating them would fill it.
#pragma once

#include "runtime/compiled_model.h"
#include "runtime/sparse_jacobian.h"

namespace appell::runtime {

class SparseRates {
 public:
  enum class Constraints {
    /// As a run solves them. Then the system gives ∂y′/∂y, off the constraints too.
    differentiated,
    /// Each at its own order, and each attitude's norm among them. Then it has no motion off them, and no eigenvalue
    /// for one.
    as_stated,
  };

  explicit SparseRates(CompiledModel& compiled, Constraints constraints = Constraints::differentiated)
      : compiled_(&compiled), constraints_(constraints) {}
  void attach(CompiledModel& compiled);

  /// At this state, with the rows and columns of y first. Returns false, and at once, if a dense ∂y′/∂y serves better.
  /// The first call compiles.
  bool operator()(double t, const Vector& y, SparseMatrix& result);

 private:
  void compile();
  void add_norms(Exprs& results, Exprs& variables) const;

  CompiledModel* compiled_;
  Constraints constraints_;
  bool is_tried_ = false;
  std::optional<SparseJacobian> jacobian_;
};

}  // namespace appell::runtime
