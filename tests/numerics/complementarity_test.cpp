// The complementarity problem, by the conditions that define its solution.
#include "numerics/complementarity.h"

#include <gtest/gtest.h>

#include <cmath>

#include "numerics/scatter.h"

namespace appell::numerics {
namespace {

// A solution is planted, so there is one. Past four contacts W is singular, and only W x is unique.
TEST(Complementarity, FindsAPlantedSolutionInAnyUnits) {
  for (int seed = 0; seed < 200; ++seed) {
    const int n = 1 + seed % 8;
    Matrix G(n, 4), x = Matrix::Zero(n, 1), w = x;
    Vector units(n);
    for (int i = 0; i < n; ++i) {
      units[i] = std::pow(10.0, 16 * scatter(seed, 100 + i) - 8);
      for (int j = 0; j < 4; ++j) G(i, j) = units[i] * (2 * scatter(seed, 4 * i + j) - 1);
      const double size = 2 * scatter(seed, 200 + i) - 1;
      (size > 0 ? x : w)(i, 0) = size > 0 ? size / units[i] : -size * units[i];
    }
    const Matrix W = G * G.transpose(), b = w - W * x;
    const std::optional<Vector> found = solve_complementarity(W, Vector(b.data(), b.data() + n));
    ASSERT_TRUE(found) << seed;
    const Matrix slack = W * Eigen::Map<const Matrix>(found->data(), n, 1) + b;
    for (int i = 0; i < n; ++i) {
      EXPECT_GE((*found)[i] * units[i], -1e-10) << seed;
      EXPECT_NEAR(slack(i, 0) / units[i], w(i, 0) / units[i], 1e-9) << seed;
      EXPECT_NEAR((*found)[i] * slack(i, 0), 0, 1e-9) << seed;
    }
  }
}

TEST(Complementarity, TwoWallsThatCloseInHaveNoSolution) {
  Matrix W(2, 2);
  W << 1, -1, -1, 1;
  EXPECT_FALSE(solve_complementarity(W, {-1, -1}));
}

}  // namespace
}  // namespace appell::numerics
