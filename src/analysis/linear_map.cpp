#include "analysis/linear_map.h"

namespace appell::analysis {
namespace {

/// With fewer variables, a pass for each of them is as quick as anything.
constexpr int least_sparse_variables = 300;

}  // namespace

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

Slopes::Slopes(Workspace& workspace, const Exprs& equations, const Exprs& variables) {
  if (workspace.compilation().sparse.value_or(isize(variables) >= least_sparse_variables)) {
    sparse_.emplace(workspace, equations, variables);
    return;
  }
  const Exprs changes = algebra::each(
      [](Expr) { return make_symbol("change", algebra::Tier::parameter, model::Role::other); }, variables);
  map_.emplace(workspace, algebra::each(algebra::Derivative(variables, changes), equations), changes);
}

CutJacobian Slopes::operator()(double gain) {
  return sparse_ ? (*sparse_)() : CutJacobian{SparseMatrix::of(map_.value()(gain))};
}

}  // namespace appell::analysis
