#include "solve/runge_kutta.h"

#include <algorithm>
#include <cmath>

namespace appell::solve {

RungeKutta::RungeKutta(const Ode& ode, int size, const Tableau& tableau)
    : Stepper(ode, size), tableau_(tableau), k_(tableau.c.size(), Vector(size)), point_(size), coarse_(size) {}

void RungeKutta::combine(const Vector& weights, double h, double* result) const {
  const std::size_t n = end.size();
  std::fill_n(result, n, 0);
  for (std::size_t s = 0; s < weights.size(); ++s) {
    if (weights[s] == 0) continue;
    const double weight = h * weights[s];
    const double* k = k_[s].data();
    for (std::size_t i = 0; i < n; ++i) result[i] += weight * k[i];
  }
}

bool RungeKutta::stage(int s, double t, double h, const Vector& y, Vector& point) {
  combine(tableau_.a[s], h, point.data());
  for (std::size_t i = 0; i < y.size(); ++i) point[i] += y[i];
  return ode_.rates(t + tableau_.c[s] * h, point, k_[s]);
}

bool RungeKutta::attempt(double t, double h, const Vector& y, const Vector& f) {
  const int last = tableau_.stages - 1;
  k_[0] = f;
  for (int s = 1; s <= last; ++s) {
    if (!stage(s, t, h, y, s == last ? end : point_)) return false;
  }
  end_rates = k_[last];
  combine(tableau_.error, h, error.data());
  if (!tableau_.coarse_error.empty()) {
    combine(tableau_.coarse_error, h, coarse_.data());
    const double fine = ode_.measure(error, end), both = std::hypot(fine, 0.1 * ode_.measure(coarse_, end));
    for (double& entry : error) entry *= both > 0 ? fine / both : 0;
  }
  // The last two stages are at one time, so their difference shows the fastest rate.
  double rise = 0, run = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    rise += std::pow(k_[last][i] - k_[last - 1][i], 2);
    run += std::pow(end[i] - point_[i], 2);
  }
  stiffness_ = run > 0 ? h * std::sqrt(rise / run) / tableau_.stability : 0;
  return true;
}

bool RungeKutta::interpolate(DenseOutput& dense) {
  for (int s = tableau_.stages; s < std::ssize(k_); ++s) {
    if (!stage(s, dense.t, dense.h, dense.y, point_)) return false;
  }
  const int n = static_cast<int>(end.size());
  dense.F.resize(3 + static_cast<int>(tableau_.dense.size()), n);
  for (int i = 0; i < n; ++i) {
    const double change = dense.F[0][i] = end[i] - dense.y[i];
    dense.F[1][i] = dense.h * k_[0][i] - change;
    dense.F[2][i] = 2 * change - dense.h * (k_[0][i] + k_[tableau_.stages - 1][i]);
  }
  for (int row = 3; row < dense.F.rows; ++row) combine(tableau_.dense[row - 3], dense.h, dense.F[row]);
  return true;
}

}  // namespace appell::solve
