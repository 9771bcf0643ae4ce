// The solvers of contact, by the conditions that define their solutions.
#include "numerics/contact_problem.h"

#include <gtest/gtest.h>

#include <cmath>

#include "numerics/scatter.h"
#include "numerics/tree_factors.h"

namespace appell::numerics {
namespace {

// Past two points W is singular. The rates are those of some motion, so that there is a solution.
TEST(ContactProblem, ObeysSignoriniAndCoulombInAnyUnits) {
  for (int seed = 0; seed < 100; ++seed) {
    const int points = 1 + seed % 4, rows = 3 * points;
    Matrix G(rows, 6), v(6, 1);
    ContactProblem problem;
    for (int j = 0; j < 6; ++j) v(j) = scatter(seed, 500 + j) - 0.5;
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < 6; ++j) G(i, j) = scatter(seed, 6 * i + j) - 0.5;
      if (i % 3 == 0) problem.cones.push_back({i, i + 1, 2, 0.1 + 0.5 * scatter(seed, 600 + i)});
    }
    const double mass = std::pow(10.0, seed % 13 - 6);
    const Matrix W = G * G.transpose() / mass, b = G * v;
    problem.W = W;
    problem.mobilities.assign(rows, 0);
    problem.scale();
    const std::optional<Vector> found = problem.solve_coulomb({b.data(), b.data() + rows});
    ASSERT_TRUE(found) << seed;
    const Vector impulses = found.value_or(Vector(rows));
    const Eigen::VectorXd x = Eigen::Map<const Eigen::VectorXd>(impulses.data(), rows) / mass, u = W * x * mass + b;
    for (const Cone& cone : problem.cones) {
      const Eigen::Vector2d friction = x.segment(cone.first, 2), slip = u.segment(cone.first, 2);
      EXPECT_NEAR(std::min(x[cone.normal], u[cone.normal]), 0, 1e-7) << seed;
      EXPECT_LE(friction.norm(), cone.limit(x.data()) + 1e-7) << seed;
      EXPECT_NEAR(friction.dot(slip), -cone.limit(x.data()) * slip.norm(), 1e-7) << seed;
    }
  }
}

TEST(TreeFactors, SolveWhatTheyFactor) {
  Matrix M(4, 4);
  M << 9, 1, 2, 1, 1, 5, 0, 0, 2, 0, 4, 1, 1, 0, 1, 3;
  const SparseMatrix lower = SparseMatrix::of(M.triangularView<Eigen::Lower>());
  TreeFactors factors(lower);
  ASSERT_TRUE(factors.factor(lower.values.data()));
  const Eigen::Vector4d wanted(1, -2, 3, 0.5);
  Eigen::Vector4d x = M * wanted;
  factors.solve(x.data());
  EXPECT_LT((x - wanted).norm(), 1e-14);
}

}  // namespace
}  // namespace appell::numerics
