#include "numerics/cut_jacobian.h"

#include <algorithm>
#include <cmath>

#include "numerics/scatter.h"
#include "numerics/spectrum.h"

namespace appell::numerics {
namespace {

/// The rounding of the ratio of two Jacobians, and the least eigenvalue of it whose sign counts.
constexpr double ratio_rounding = 1e-12, least_ratio = 1e-6;
/// Arnoldi's method ends after so many vectors, or where the next adds less than this share of itself.
constexpr int most_arnoldi_vectors = 24;
constexpr double least_novelty = 1e-8;

}  // namespace

CutJacobian CutJacobian::part(std::vector<int> rows, std::vector<int> columns) const {
  std::ranges::copy(indices(results(), cuts), std::back_inserter(rows));
  std::ranges::copy(indices(variables(), cuts), std::back_inserter(columns));
  return {matrix.part(rows, columns), cuts};
}

CutJacobian CutJacobian::scaled(Vector sizes, Vector units) const {
  CutJacobian result = *this;
  sizes.resize(matrix.rows(), 1);
  units.resize(matrix.cols, 1);
  result.matrix.divide_rows(sizes);
  result.matrix.scale_columns(units);
  return result;
}

SparseMatrix CutJacobian::plain() const {
  if (cuts == 0) return matrix;
  SparseMatrix of_cuts{variables()}, result{variables()};
  RowSum sum(variables());
  const auto gather = [&](int row, int end) {
    for (int k = matrix.starts[row]; k < end; ++k) {
      const int j = matrix.columns[k];
      if (matrix.values[k] == 0) continue;
      j < variables() ? sum.add(j, matrix.values[k]) : sum.add(matrix.values[k], of_cuts, j - variables());
    }
  };
  for (int i = results(); i < matrix.rows(); ++i) {
    gather(i, matrix.starts[i + 1] - 1);
    sum.move_to(of_cuts);
  }
  for (int i = 0; i < results(); ++i) {
    gather(i, matrix.starts[i + 1]);
    sum.move_to(result);
  }
  return result;
}

Vector CutJacobian::times(Vector change) const {
  change.resize(matrix.cols);
  for (int k = 0; k < cuts; ++k) change[variables() + k] = matrix.row_times(results() + k, change.data());
  Vector result(results());
  for (int i = 0; i < results(); ++i) result[i] = matrix.row_times(i, change.data());
  return result;
}

/// A cut's unit is what a unit of each variable makes of it, if their effects are independent.
void NewtonSteps::factor(const CutJacobian& jacobian, double least_slope) {
  variables_ = jacobian.variables();
  rows_ = jacobian.matrix.rows();
  SparseMatrix J = jacobian.matrix;
  Vector units(J.cols, 1);
  for (int k = 0; k < jacobian.cuts; ++k) {
    const int row = jacobian.results() + k;
    double square = 0;
    for (int l = J.starts[row]; l < J.starts[row + 1] - 1; ++l)
      square += std::pow(J.values[l] * units[J.columns[l]], 2);
    const double unit = units[variables_ + k] = std::isnormal(square) ? std::sqrt(square) : 0;
    J.scale_row(row, unit > 0 ? 1 / unit : 0);
  }
  J.scale_columns(units);
  space_.factor(J, least_slope * max_norm(J.values));
}

Vector NewtonSteps::operator()(Vector sides) {
  Vector change;
  sides.resize(rows_);
  space_.solve(sides, change);
  change.resize(variables_);
  return change;
}

bool passes_singular(NewtonSteps& before, const CutJacobian& after) {
  const int n = after.variables(), most = std::min(n, most_arnoldi_vectors);
  Matrix basis(most, n), ratio = Matrix::Zero(most, most);
  Vector x(n);
  for (int j = 0; j < n; ++j) x[j] = scatter(0, j) - 0.5;
  int count = 0;
  while (count < most) {
    basis.row(count) = Eigen::Map<Eigen::RowVectorXd>(x.data(), n).normalized();
    x = before(after.times({basis.row(count).begin(), basis.row(count).end()}));
    Eigen::Map<Eigen::RowVectorXd> image(x.data(), n);
    const double whole = image.norm();
    for (int pass = 0; pass < 2 * (count + 1); ++pass) {  // twice over, for what the first leaves
      const int k = pass % (count + 1);
      const double share = basis.row(k).dot(image);
      ratio(k, count) += share;
      image -= share * basis.row(k);
    }
    if (++count == most || !(image.norm() > least_novelty * whole)) break;
    ratio(count, count - 1) = image.norm();
  }
  const Matrix found = ratio.topLeftCorner(count, count);
  return !found.allFinite() ||
         std::ranges::any_of(spectrum(found, Matrix::Constant(count, count, ratio_rounding)).values,
                             [](Complex z) { return -z.real() > std::max(least_ratio, std::abs(z.imag())); });
}

}  // namespace appell::numerics
