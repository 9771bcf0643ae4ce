// Dense matrices of numbers. A set of displacement fields is one: row 3 a + i holds component i at node a, of each
// field.
#pragma once

#include "numerics/linear.h"

namespace appell::flexible {

using numerics::Matrix;

/// The columns of A, then those of B.
Matrix beside(const Matrix& A, const Matrix& B);
/// The entries, by rows.
inline std::vector<double> entries_of(const Matrix& A) { return {A.data(), A.data() + A.size()}; }
/// A⁻¹ B, for a positive definite A.
Matrix solve_positive(const Matrix& A, const Matrix& B);
/// The unit eigenvectors of a symmetric matrix as columns, from the greatest eigenvalue down.
Matrix principal_axes(const Matrix& symmetric);

struct Vibrations {
  std::vector<double> squares;  ///< ω², rising
  Matrix shapes;                ///< one in each column
};

/// All solutions of K x = ω² M x, with xᵀ K x = 1. The slowest are the most accurate.
Vibrations dense_vibrations(const Matrix& K, const Matrix& M);

/// Throws the error for a stiffness that rounding has made singular.
[[noreturn]] void refuse_stiffness();

}  // namespace appell::flexible
