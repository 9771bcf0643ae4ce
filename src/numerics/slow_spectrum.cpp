#include "numerics/slow_spectrum.h"

#include <algorithm>
#include <cmath>

#include "numerics/rounding.h"
#include "numerics/sparse_factors.h"

namespace appell::numerics {
namespace {

/// The block has so many vectors for each mode, and so many more. It is doubled so many times at most.
constexpr int vectors_for_a_mode = 4, spare_vectors = 12, most_doublings = 2;
/// The shift is this share of the eigenvalue three quarters up the block: far enough from 0, where J may be singular.
constexpr double shift_share = 0.01;
/// It is found in so many rounds at most, and is kept once it is within this factor.
constexpr int most_shift_rounds = 16;
constexpr double settled_shift = 4;
/// Passes between two looks at the eigenvalues, and the most looks.
constexpr int passes_in_a_round = 4, most_rounds = 25;
/// The residual, as a share of its terms, of an eigenvector that has converged.
constexpr double converged_residual = 1e-9;
/// An eigenvalue is 0 below the first share of the shift, or if rounding moves it by the second share of itself. It is
/// known if rounding moves it by less than the third.
constexpr double least_eigenvalue = 1e-7, zero_spread = 1e-2, known_spread = 1e-5;
/// Of the shift: until its error is known, an eigenvalue above this counts as no zero.
constexpr double likely_eigenvalue = 1e-3;

class Subspace {
 public:
  Subspace(const Pencil& pencil, int copy, int size)
      : pencil_(pencil),
        J_(pencil.copies[copy]),
        n_(static_cast<int>(pencil.units.size())),
        images_(size, n_),
        basis_(size, n_),
        units_(n_) {
    for (int k = 0; k < images_.size(); ++k) images_.data()[k] = scatter(copy, k) - 0.5;
  }

  bool shift_to(double shift) {
    shift_ = shift;
    for (int j = 0; j < n_; ++j) units_[j] = pencil_.units[j] * std::pow(shift, pencil_.orders[j]);
    return lu_.factor(J_, shift, n_);
  }

  std::optional<double> find_shift() {
    shift_ = shift_share * pencil_.pace;
    for (int round = 0; round < most_shift_rounds; ++round) {
      if (!shift_to(shift_) || !iterate()) return std::nullopt;
      // An eigenvalue far above the shift may be lost in rounding, and is then no number.
      const double wanted = std::fmin(shift_share * std::abs(ritz_[3 * ritz_.size() / 4].value), shift_ / shift_share);
      if (std::abs(std::log(wanted / shift_)) < std::log(settled_shift)) break;
      shift_ = std::max(wanted, shift_share * shift_);
    }
    return shift_to(shift_) ? std::optional(shift_) : std::nullopt;
  }

  /// All eigenvalues up to some size, with at least so many modes among them if that can be had.
  std::vector<Eigenpair> converge(int modes) {
    std::vector<Eigenpair> sure;
    const auto counts = [this](const Eigenpair& each) {
      return each.value.imag() >= 0 && std::abs(each.value) > likely_eigenvalue * shift_;
    };
    for (int round = 0; round < most_rounds && std::ranges::count_if(sure, counts) < modes &&
                        std::ssize(sure) < pencil_.finite && iterate();
         ++round) {
      // Whatever has not converged lies at least this far from the shift.
      const double radius = converged_ == pencil_.finite
                                ? INFINITY
                                : std::abs(ritz_[std::min<std::size_t>(converged_, ritz_.size() - 1)].value - shift_);
      sure.assign(ritz_.begin(), ritz_.begin() + converged_);
      std::erase_if(sure, [&](const Eigenpair& each) { return std::abs(each.value) + shift_ > radius; });
    }
    std::ranges::stable_sort(sure, {}, [](const Eigenpair& each) { return std::abs(each.value); });
    return sure;
  }

 private:
  void pass() {
    Vector x;
    for (int k = 0; k < basis_.rows(); ++k) {
      basis_.row(k) = images_.row(k);
      for (int i = 0; i < 2 * k; ++i) basis_.row(k) -= basis_.row(i % k).dot(basis_.row(k)) * basis_.row(i % k);
      basis_.row(k).normalize();
      x.assign(J_.rows(), 0);
      for (int j = 0; j < n_; ++j) x[j] = units_[j] * basis_(k, j);
      lu_.solve(x.data());
      for (int j = 0; j < n_; ++j) images_(k, j) = x[j] / units_[j];
    }
  }

  /// Leaves the Ritz pairs, the nearest to the shift first.
  bool iterate() {
    for (int k = 0; k < passes_in_a_round; ++k) pass();
    const Matrix H = basis_.lazyProduct(images_.transpose());
    if (!H.allFinite()) return false;
    std::vector<Complex> inverses = spectrum(H, Matrix::Zero(H.rows(), H.cols())).values;
    std::ranges::reverse(inverses);
    ritz_.clear();
    converged_ = 0;
    for (const std::vector<Complex>& weights : eigenvectors(H, inverses)) {
      const Complex inverse = inverses[ritz_.size()];
      Eigen::RowVectorXcd x = Eigen::RowVectorXcd::Zero(n_), image = x;
      for (int k = 0; k < H.rows(); ++k) {
        x += weights[k] * basis_.row(k);
        image += weights[k] * images_.row(k);
      }
      // By the vector's own quotient, since rounding scatters a double value by far more than the residual.
      if (converged_ == std::ssize(ritz_) &&
          (image - x.dot(image) / x.squaredNorm() * x).norm() < converged_residual * image.norm())
        ++converged_;
      Eigenpair& pair = ritz_.emplace_back(Eigenpair{shift_ + 1.0 / inverse, {x.begin(), x.end()}});
      for (int j = 0; j < n_; ++j) pair.vector[j] *= units_[j];
    }
    return true;
  }

  const Pencil& pencil_;
  const SparseMatrix& J_;
  int n_, converged_ = 0;
  double shift_ = 1;
  Matrix images_, basis_;  // a vector in each row, in natural units
  Vector units_;
  SparseLu<double> lu_;
  std::vector<Eigenpair> ritz_;
};

/// With a block of this size, and as many modes sought as there may be with the zeros that seem none.
std::optional<std::vector<Eigenpair>> slowest_by_block(const Pencil& pencil, int count, int size, int sought) {
  Subspace plain(pencil, 0, size);
  const std::optional<double> shift = plain.find_shift();
  if (!shift) return std::nullopt;
  std::vector<Eigenpair> found = plain.converge(sought), modes;
  if (std::ssize(found) < std::min(count, pencil.finite)) return std::nullopt;
  Vector errors(found.size());
  for (int copy = 1; copy < std::ssize(pencil.copies); ++copy) {
    Subspace other(pencil, copy, size);
    const std::vector<Eigenpair> again = other.shift_to(*shift) ? other.converge(sought) : std::vector<Eigenpair>();
    found.resize(std::min(found.size(), again.size()));
    for (std::size_t k = 0; k < found.size(); ++k) {
      double nearest = INFINITY;
      for (const Eigenpair& each : again) nearest = std::min(nearest, std::abs(each.value - found[k].value));
      errors[k] = std::max(errors[k], nearest);
    }
  }
  for (std::size_t k = 0; k < found.size() && std::ssize(modes) < count; ++k) {
    Complex& value = found[k].value;
    const double size_of_value = std::abs(value);
    if (value.imag() < 0 || size_of_value < least_eigenvalue * *shift || errors[k] > zero_spread * size_of_value)
      continue;
    if (errors[k] > known_spread * size_of_value) return std::nullopt;
    if (std::abs(value.real()) <= rounding_margin * (errors[k] + converged_residual * std::abs(value - *shift)))
      value.real(0);
    modes.push_back(found[k]);
  }
  return std::ssize(modes) == count || std::ssize(found) == pencil.finite ? std::optional(modes) : std::nullopt;
}

}  // namespace

std::optional<std::vector<Eigenpair>> slowest_eigenpairs(const Pencil& pencil, int count, bool persists) {
  if (pencil.finite == 0) return std::vector<Eigenpair>();
  for (int doublings = 0; doublings <= (persists ? most_doublings : 0); ++doublings) {
    const int size = std::min(pencil.finite, (vectors_for_a_mode * count + spare_vectors) << doublings);
    if (auto modes = slowest_by_block(pencil, count, size, count << doublings)) return modes;
  }
  return std::nullopt;
}

}  // namespace appell::numerics
