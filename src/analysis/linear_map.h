#pragma once

#include "runtime/sparse_jacobian.h"

namespace appell::analysis {

using namespace runtime;

/// Expressions that are linear in some symbols, compiled once. With a directional derivative for each expression, its
/// matrix is an exact Jacobian, at the cost of one pass a column.
class LinearMap {
 public:
  LinearMap(Workspace& workspace, const Exprs& rows, const Exprs& columns);

  /// At the workspace's present values. Another `gain` gives the same matrix with other rounding errors.
  Matrix operator()(double gain = 1);

 private:
  Workspace& workspace_;
  std::vector<int> places_;
  jit::Routine routine_;
};

/// The Jacobian of any equations: by a linear map where they have few variables, and else sparse, with cuts.
class Slopes {
 public:
  Slopes(Workspace& workspace, const Exprs& equations, const Exprs& variables);

  /// At the workspace's present values. The `gain` is that of the linear map.
  CutJacobian operator()(double gain = 1);

 private:
  std::optional<LinearMap> map_;
  std::optional<SparseJacobian> sparse_;
};

}  // namespace appell::analysis
