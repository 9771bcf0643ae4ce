#include "numerics/runge_kutta.h"

#include <algorithm>
#include <cmath>

namespace appell::numerics {

RungeKutta::RungeKutta(const Ode& ode, int size, const Tableau& tableau)
    : Stepper(ode, size), tableau_(tableau), k_(tableau.c.size(), Vector(size)), point_(size), coarse_(size) {}

void RungeKutta::combine(const Vector& weights, double h, double* result) const {
  Eigen::Map<Eigen::VectorXd> sum(result, std::ssize(end));
  sum.setZero();
  for (std::size_t s = 0; s < weights.size(); ++s) {
    if (weights[s] != 0) sum += h * weights[s] * Eigen::Map<const Eigen::VectorXd>(k_[s].data(), sum.size());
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
    const double fine = ode_.measure(error, end, 1),
                 both = std::hypot(fine, coarse_weight * ode_.measure(coarse_, end, 1));
    for (double& entry : error) entry *= both > 0 ? fine / both : 0;
  }
  return true;
}

bool RungeKutta::interpolate(DenseOutput& dense) {
  for (int s = tableau_.stages; s < std::ssize(k_); ++s) {
    if (!stage(s, dense.t, dense.h, dense.y, point_)) return false;
  }
  dense.join(k_[0], end, k_[tableau_.stages - 1], static_cast<int>(tableau_.dense.size()));
  for (int row = 3; row < dense.F.rows(); ++row) combine(tableau_.dense[row - 3], dense.h, dense.F.row(row).data());
  return true;
}

}  // namespace appell::numerics
