// The factorizations, by their residuals on seeded random matrices.
#include "numerics/linear.h"

#include <gtest/gtest.h>

#include "numerics/scatter.h"

namespace appell::numerics {
namespace {

Matrix scattered(int rows, int columns, int seed) {
  Matrix A(rows, columns);
  for (int k = 0; k < A.size(); ++k) A.data()[k] = 2 * scatter(seed, k) - 1;
  return A;
}

TEST(Linear, LuSolvesAMatrixAndItsTranspose) {
  Lu<double> lu;
  for (int n = 1; n <= 20; ++n) {
    Matrix A = scattered(n, n, n);
    if (n > 1) A(0, 0) = 0;  // so that it must pivot
    const Matrix b = scattered(n, 1, 100 + n);
    Matrix x = b, y = b;
    lu.factor(A);
    lu.solve(x.data());
    lu.solve_transposed(y.data());
    EXPECT_LE(max_norm(Matrix(A * x - b)), 1e-14 * n * max_norm(x)) << n;
    EXPECT_LE(max_norm(Matrix(A.transpose() * y - b)), 1e-14 * n * max_norm(y)) << n;
  }
}

TEST(Linear, ASingularMatrixGivesNoNumber) {
  Lu<double> lu;
  lu.factor(Matrix::Ones(2, 2));
  Vector x = {1, 2};
  lu.solve(x.data());
  EXPECT_FALSE(all_finite(x));
  EXPECT_TRUE(std::isnan(max_norm(Vector{1, NAN, 2})));
}

TEST(Linear, ColumnsInOtherUnitsCostNoDigits) {
  Matrix A = scattered(5, 5, 1), x = scattered(5, 2, 2);
  const Matrix b = A * x;
  A.col(1) *= 1e15;
  A.col(3) *= 1e-15;
  Matrix found = solved(A, b);
  found.row(1) *= 1e15;
  found.row(3) *= 1e-15;
  EXPECT_LE(max_norm(Matrix(found - x)), 1e-13);
}

TEST(Linear, RowSpaceFindsTheRankTheNullSpaceAndTheLeastNorm) {
  RowSpace space;
  for (int rank = 1; rank <= 5; ++rank) {
    const Matrix A = scattered(6, rank, rank) * scattered(rank, 8, 10 + rank);
    space.factor(A);
    ASSERT_EQ(space.rank(), rank);
    const Matrix null = space.basis(rank, 8 - rank);
    EXPECT_LE(max_norm(Matrix(A * null.transpose())), 1e-14);
    EXPECT_LE(max_norm(Matrix(null * null.transpose() - Matrix::Identity(8 - rank, 8 - rank))), 1e-14);

    // The solution of least norm is the one among the rows.
    const Matrix x = A.transpose() * scattered(6, 1, 20), b = A * x;
    Vector found;
    space.least_norm(Vector(b.data(), b.data() + 6), rank, found);
    for (int j = 0; j < 8; ++j) EXPECT_NEAR(found[j], x(j, 0), 1e-12);

    Matrix mixed = x.transpose() + null.row(0);
    space.reject(mixed.data(), rank);
    EXPECT_LE(max_norm(Matrix(mixed - null.row(0))), 1e-13);
  }
}

TEST(Linear, TellsADefiniteMatrix) {
  const Matrix B = scattered(4, 3, 1), gram = B * B.transpose(), shift = 1e-6 * Matrix::Identity(4, 4);
  EXPECT_TRUE(is_positive_definite(gram + shift));
  EXPECT_FALSE(is_positive_definite(gram - shift));
}

}  // namespace
}  // namespace appell::numerics
