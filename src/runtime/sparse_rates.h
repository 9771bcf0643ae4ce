// ∂y′/∂y of a large model, as the sparse system that an implicit step solves:
//   dy′ = f_y dy + f_z dz,   G_y dy + G_z dz = 0.
// The unknowns z and the cuts of `SparseJacobian` stay in it, since eliminating them would fill it.
#pragma once

#include "runtime/compiled_model.h"
#include "runtime/sparse_jacobian.h"

namespace appell::runtime {

class SparseRates {
 public:
  explicit SparseRates(CompiledModel& compiled) : compiled_(&compiled) {}
  void attach(CompiledModel& compiled);

  /// At this state, with the rows and columns of y first. Returns false, and at once, if a dense matrix serves better.
  /// The first call compiles.
  bool operator()(double t, const Vector& y, SparseMatrix& result);

 private:
  void compile();

  CompiledModel* compiled_;
  bool is_tried_ = false;
  std::optional<SparseJacobian> jacobian_;
};

}  // namespace appell::runtime
