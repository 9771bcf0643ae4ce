#include "numerics/complementarity.h"

#include <cmath>

namespace appell::numerics {
namespace {

/// Added to a unit diagonal, so that redundant contacts leave every principal block regular.
constexpr double softness = 1e-10;
/// The shares of the greatest b by which a contact may be wrong: in choosing those that are on, and in the result.
constexpr double sign_rounding = 1e-13, allowed_miss = 1e-7;
/// Each solves the softened problem once.
constexpr int proximal_passes = 4;

/// W x + b in one row.
double slack(const Matrix& W, const Vector& b, const Vector& x, int row) {
  double sum = b[row];
  for (int j = 0; j < W.cols(); ++j) sum += W(row, j) * x[j];
  return sum;
}

/// Solves the softened problem by changing the first contact that is wrongly on or off, until none is.
Vector pivot(const Matrix& W, const Vector& b, std::vector<bool>& on) {
  const int n = W.rows();
  Matrix block = W;
  Lu<double> lu;
  Vector x(n);
  const int most_passes = 100 + 20 * n * n;
  for (int pass = 0; pass < most_passes; ++pass) {
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) block(i, j) = on[i] && on[j] ? W(i, j) : 0;
      block(i, i) += on[i] ? softness : 1;
      x[i] = on[i] ? -b[i] : 0;
    }
    lu.factor(block);
    lu.solve(x.data());
    const double rounding = sign_rounding * max_norm(b);
    int wrong = 0;
    while (wrong < n && (on[wrong] ? x[wrong] : slack(W, b, x, wrong)) >= -rounding) ++wrong;
    if (wrong == n) break;
    on[wrong] = !on[wrong];
  }
  return x;
}

}  // namespace

std::optional<Vector> solve_complementarity(Matrix W, Vector b) {
  const int n = W.rows();
  Vector units(n), x(n), shifted(n);
  for (int i = 0; i < n; ++i) units[i] = 1 / std::sqrt(W(i, i));
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) W(i, j) *= units[i] * units[j];
    b[i] *= units[i];
  }
  // Each pass softens only the change from the last, so the error that softening makes dies away.
  std::vector<bool> on(n, true);
  for (int pass = 0; pass < proximal_passes; ++pass) {
    for (int i = 0; i < n; ++i) shifted[i] = b[i] - softness * x[i];
    x = pivot(W, shifted, on);
  }
  const double allowed = allowed_miss * max_norm(b);
  for (int i = 0; i < n; ++i) {
    const double w = slack(W, b, x, i);
    if (!(w >= -allowed && x[i] >= -allowed && (w <= allowed || x[i] == 0))) return std::nullopt;
  }
  for (int i = 0; i < n; ++i) x[i] *= units[i];
  return x;
}

}  // namespace appell::numerics
