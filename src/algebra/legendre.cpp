#include "algebra/legendre.h"

#include <cmath>
#include <numbers>

namespace appell::algebra {

/// By Newton's method from Chebyshev's nodes, in z = 2x − 1, where (z² − 1) P_n′ = n (z P_n − P_(n−1)).
LegendreRule::LegendreRule(Kind kind, int count) : count(count) {
  constexpr int passes = 8;  // each doubles the digits
  const bool gauss = kind == Kind::gauss;
  const int n = gauss ? count : count - 1;
  for (int i = 0; i < count; ++i) {
    double z = -std::cos(std::numbers::pi * (gauss ? (i + 0.75) / (n + 0.5) : static_cast<double>(i) / n)), weight = 0;
    for (int pass = 0; pass < passes; ++pass) {
      const std::vector<double> P = legendre((z + 1) / 2, n + 1);
      const double difference = z * P[n] - P[n - 1];
      if (gauss) {
        const double slope = n * difference / (z * z - 1);
        z -= P[n] / slope;
        weight = 1 / ((1 - z * z) * slope * slope);
      } else {
        z -= difference / (count * P[n]);
        weight = 1 / (n * count * P[n] * P[n]);
      }
    }
    x.push_back((z + 1) / 2);
    weights.push_back(weight);
  }
}

}  // namespace appell::algebra
