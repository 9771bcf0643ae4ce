#include "analysis/linear_map.h"

namespace appell::analysis {

LinearMap::LinearMap(Workspace& workspace, const Exprs& rows, const Exprs& columns)
    : workspace_(workspace), routine_(workspace.compile(each([&](Expr e) { return workspace.with_inputs(e); }, rows))) {
  for (const Expr symbol : columns) places_.push_back(workspace.place(symbol));
}

Matrix LinearMap::operator()(double gain) {
  Matrix result = Matrix::Zero(isize(routine_.tape().results), isize(places_));
  for (int j = 0; j < result.cols(); ++j) {
    workspace_.values[places_[j]] = gain;
    const double* column = routine_(workspace_.values.data());
    for (int i = 0; i < result.rows(); ++i) result(i, j) = column[i] / gain;
    workspace_.values[places_[j]] = 0;
  }
  return result;
}

}  // namespace appell::analysis
