#include "analysis/linear_map.h"

namespace appell::analysis {

LinearMap::LinearMap(Program& program, const Exprs& rows, const Exprs& columns)
    : program_(program), routine_(program.compile(each([&](Expr e) { return program.with_inputs(e); }, rows))) {
  for (const Expr symbol : columns) places_.push_back(program.place(symbol));
}

Matrix LinearMap::operator()(double gain) {
  Matrix result = Matrix::Zero(isize(routine_.tape().results), isize(places_));
  for (int j = 0; j < result.cols(); ++j) {
    program_.values[places_[j]] = gain;
    const double* column = routine_(program_.values.data());
    for (int i = 0; i < result.rows(); ++i) result(i, j) = column[i] / gain;
    program_.values[places_[j]] = 0;
  }
  return result;
}

}  // namespace appell::analysis
