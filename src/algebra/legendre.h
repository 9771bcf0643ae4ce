// Legendre's polynomials on the range from 0 to 1, and the rules of quadrature that rest on them.
#pragma once

#include <vector>

namespace appell::algebra {

/// P_0 to P_(count − 1).
template <class Scalar>
std::vector<Scalar> legendre(Scalar x, int count) {
  std::vector<Scalar> P = {1, 2 * x - 1};
  for (int j = 1; j + 1 < count; ++j) P.push_back(((2 * j + 1) * P[1] * P[j] - j * P[j - 1]) / (j + 1));
  P.resize(count);
  return P;
}

/// ∫ f ≈ Σ weights[i] f(x[i]), with x rising.
struct LegendreRule {
  enum class Kind {
    gauss,    ///< the zeros of P_count: exact to the degree 2 count − 1
    lobatto,  ///< the ends, and the extrema of P_(count − 1): exact to the degree 2 count − 3
  };

  LegendreRule(Kind kind, int count);

  int count;
  std::vector<double> x, weights;
};

}  // namespace appell::algebra
