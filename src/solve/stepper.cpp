#include "solve/stepper.h"

#include <algorithm>
#include <cmath>

namespace appell::solve {

double Ode::measure(const Vector& change, const Vector& y) const {
  double most = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double share = std::abs(change[i]) / std::max(least, std::abs(y[i]));
    if (std::isnan(share)) return INFINITY;
    most = std::max(most, share);
  }
  return most / tolerance;
}

void DenseOutput::at(double time, Vector& result) const {
  const double theta = (time - t) / h;
  result.assign(y.size(), 0);
  for (int k = F.rows - 1; k >= 0; --k) {
    const double factor = k % 2 == 0 ? theta : 1 - theta;
    for (int i = 0; i < F.columns; ++i) result[i] = (result[i] + F[k][i]) * factor;
  }
  for (int i = 0; i < F.columns; ++i) result[i] += y[i];
}

}  // namespace appell::solve
