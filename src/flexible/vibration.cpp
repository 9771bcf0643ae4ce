// Lanczos's method on K⁻¹M sees one shape of each frequency, and its twin only by rounding. So it runs again, from a
// new start and with the known shapes projected out, until the slowest that is left is not wanted. That stands in for
// Sturm's count, which would take a second factorization, and an indefinite one.
#include "flexible/vibration.h"

#include <Spectra/SymGEigsShiftSolver.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <stdexcept>

#include "appell/error.h"

namespace appell::flexible {
namespace {

constexpr double twin_ratio = 1.001 * 1.001;  // of ω²; an irregular mesh parts a round section's pairs by 1e-4
constexpr double fine = 1e-12, rough = 1e-4;  // residuals; a frequency's error is their square
constexpr int least_room = 20;                // Lanczos vectors beyond those sought

[[noreturn]] void give_up() {
  throw Error("the vibration modes of the mesh do not converge",
              "try another count of 'modes', and look for cells that are nearly flat", Error::Kind::computation);
}

/// How many of these rising ω² to keep.
int unsplit(const std::vector<double>& squares, int count) {
  while (count < std::ssize(squares) && squares[count] <= twin_ratio * squares[count - 1]) ++count;
  return std::min(count, static_cast<int>(squares.size()));
}

Matrix all_at_once(const Sparse& K, const Sparse& M, int count) {
  const Matrix identity = Matrix::Identity(K.rows(), K.rows());
  const Vibrations all = dense_vibrations(product(K, identity), product(M, identity));
  return all.shapes.leftCols(unsplit(all.squares, count));
}

/// A linear map, as Spectra takes it.
struct Operator {
  using Scalar = double;

  [[nodiscard]] Eigen::Index rows() const { return size; }
  void set_shift(double /*always_zero*/) const {}
  void perform_op(const double* x, double* y) const { Matrix::Map(y, size, 1) = apply(Matrix::Map(x, size, 1)); }

  int size;
  std::function<Matrix(const Matrix&)> apply;
};

class Search {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a reduction must repeat
  Search(const Sparse& M, Factor& factor) : M_(M), factor_(factor), shapes_(M.rows(), 0), momenta_(shapes_) {
    // Spectra's thresholds are absolute, so the mass and the slowest frequency are brought near 1.
    const double mass = std::accumulate(M.values.begin(), M.values.end(), 0.0);
    for (double& value : M_.values) value /= mass;
    const Matrix x = factor.solve(product(M_, random_shape())), load = product(M_, x);
    unit_ = x.col(0).dot(load.col(0)) / factor.solve(load).col(0).dot(load.col(0));
  }

  Matrix slowest(int count) {
    keep(run(count, fine));
    for (;;) {
      std::vector<double> rising = squares_;
      std::ranges::sort(rising);
      const int kept = unsplit(rising, count);
      unit_ = rising[kept - 1];
      if (run(1, rough).squares[0] > twin_ratio * rising[kept - 1]) return verified(sorted(kept), rising);
      keep(run(1, fine));
    }
  }

 private:
  Matrix random_shape() {
    Matrix shape(M_.rows(), 1);
    for (double& value : shape.reshaped()) value = std::ldexp(static_cast<double>(random_()), -32) - 0.5;
    return shape;
  }

  /// x − A Bᵀ x
  static Matrix projected(const Matrix& x, const Matrix& A, const Matrix& B) { return x - A * (B.transpose() * x); }

  /// Always from a random start: Spectra 1.0 loses orthogonality if it starts from an eigenvector.
  Vibrations run(int count, double tolerance) {
    const int size = M_.rows();
    Operator mass{size, [this](const Matrix& x) { return product(M_, x); }};
    Operator inverse{size, [this](const Matrix& load) {
                       return projected(factor_.solve(projected(unit_ * load, momenta_, shapes_)), shapes_, momenta_);
                     }};
    Spectra::SymGEigsShiftSolver<Operator, Operator, Spectra::GEigsMode::ShiftInvert> solver(
        inverse, mass, count, count + std::max(count, least_room), 0);
    solver.init(projected(random_shape(), shapes_, momenta_).data());
    try {
      solver.compute(Spectra::SortRule::LargestMagn, 300, tolerance, Spectra::SortRule::SmallestAlge);
    } catch (const std::runtime_error&) {
      give_up();
    }
    if (solver.info() != Spectra::CompInfo::Successful) give_up();
    Vibrations found{{}, solver.eigenvectors()};
    for (const double square : solver.eigenvalues()) found.squares.push_back(unit_ * square);
    return found;
  }

  void keep(const Vibrations& found) {
    squares_.insert(squares_.end(), found.squares.begin(), found.squares.end());
    shapes_ = beside(shapes_, found.shapes);
    momenta_ = beside(momenta_, product(M_, found.shapes));
  }

  [[nodiscard]] Matrix sorted(int count) const {
    std::vector<int> order(squares_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [this](int k) { return squares_[k]; });
    order.resize(count);
    return shapes_(Eigen::seqN(0, shapes_.rows()), order);
  }

  /// The shapes must be orthonormal, and have the frequencies that were found for them.
  Matrix verified(Matrix shapes, const std::vector<double>& squares) {
    const Matrix loads = product(M_, shapes), masses = shapes.transpose() * loads,
                 compliances = factor_.solve(loads).transpose() * loads;
    for (int k = 0; k < shapes.cols(); ++k) {
      double miss = std::abs(compliances(k, k) * squares[k] - 1);
      for (int l = 0; l < shapes.cols(); ++l) miss += std::abs(masses(k, l) - (k == l ? 1 : 0));
      if (!(miss < rough)) give_up();
    }
    return shapes;
  }

  Sparse M_;
  Factor& factor_;
  std::mt19937 random_;
  double unit_ = 1;  // of ω²
  std::vector<double> squares_;
  Matrix shapes_, momenta_;  // x and M x, with xᵀ M x = 1
};

}  // namespace

Matrix slowest_vibrations(const Sparse& K, const Sparse& M, Factor& factor, int count) {
  if (count == 0) return Matrix::Zero(K.rows(), 0);
  if (K.rows() <= 4 * (count + least_room)) return all_at_once(K, M, count);
  return Search(M, factor).slowest(count);
}

}  // namespace appell::flexible
