#include "flexible/matrix.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <limits>

#include "appell/error.h"

namespace appell::flexible {
namespace {

using SymmetricEigen = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

Eigen::LLT<Matrix> cholesky(const Matrix& A) {
  Eigen::LLT<Matrix> factor(A);
  if (factor.info() != Eigen::Success) refuse_stiffness();
  return factor;
}

}  // namespace

void refuse_stiffness() {
  throw Error("the stiffness of the mesh is lost in rounding",
              "look for cells that are nearly flat, a part that is barely held, or a poisson too near 0.5");
}

Matrix beside(const Matrix& A, const Matrix& B) {
  Matrix result(A.rows(), A.cols() + B.cols());
  result.leftCols(A.cols()) = A;
  result.rightCols(B.cols()) = B;
  return result;
}

Matrix solve_positive(const Matrix& A, const Matrix& B) { return cholesky(A).solve(B); }

Matrix principal_axes(const Matrix& symmetric) {
  if (symmetric.size() == 0) return symmetric;
  return SymmetricEigen(Eigen::MatrixXd(symmetric)).eigenvectors().rowwise().reverse();
}

// With K = L Lᵀ, the eigenvalues of L⁻¹ M L⁻ᵀ are 1/ω².
Vibrations dense_vibrations(const Matrix& K, const Matrix& M) {
  if (K.size() == 0) return {};
  const Eigen::LLT<Matrix> factor = cholesky(K);
  Matrix X = M;
  factor.matrixL().solveInPlace(X);
  X.transposeInPlace();
  factor.matrixL().solveInPlace(X);
  const SymmetricEigen solver{Eigen::MatrixXd(X)};
  const double least = std::numeric_limits<double>::epsilon() * solver.eigenvalues().maxCoeff();
  Vibrations result{{}, solver.eigenvectors().rowwise().reverse()};
  for (const double value : solver.eigenvalues().reverse()) result.squares.push_back(1 / std::max(value, least));
  factor.matrixU().solveInPlace(result.shapes);
  return result;
}

}  // namespace appell::flexible
