// Whether a large symmetric matrix is positive on the vectors that some rows allow.
#pragma once

#include "numerics/sparse.h"

namespace appell::numerics {

enum class Definiteness { positive, indefinite, undecided };

/// The rows are in their natural sizes. Both verdicts are proved, beyond rounding: the first by Cholesky's factors of
/// K + w AᵀA for some weight w (Finsler 1937), and the second by a vector.
Definiteness definiteness(const SparseMatrix& K, const SparseMatrix& A);
/// But for rounding.
bool is_semidefinite(const SparseMatrix& symmetric);
/// To this share of each row's greatest entry.
bool is_symmetric(const SparseMatrix& square, double tolerance);

}  // namespace appell::numerics
