#include "flexible/rod_basis.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

namespace appell::flexible {
namespace {

// As shares of the length. A shorter piece would have modes whose mass is lost in rounding, and the shapes of the
// break beside it miss a force's deflection by only the cube of the gap.
constexpr double least_piece = 1e-3, least_last_piece = 1e-2;

constexpr int response_terms = 4;  // the strain under a shape's own inertia has this many more than the shape
constexpr int peak_samples = 200;
constexpr double equal_peaks = 1e-9;  // of two that are so near, the one towards the tip gives a mode its sign

/// With π polynomials to a wave, and one to spare, a frequency is right to 1% (Gottlieb and Orszag 1977).
int polynomials_for(int frequencies) { return static_cast<int>(std::ceil((std::numbers::pi * frequencies + 1) / 2)); }

int count_terms(const RodUse& use, int order) {
  if (use.cantilever) return 2 * polynomials_for(use.modes + 2);  // its vibrations are then right but for rounding
  if (use.sections == 0) return std::max(use.modes, order);
  // A section that has no break of its own gets polynomials instead, so the count does not depend on its place.
  const int unbroken = use.sections - (static_cast<int>(use.breaks().size()) - 2);
  return std::min(polynomials_for(use.modes), max_rod_polynomials) + order * unbroken;
}

/// Strains as columns of orthonormal polynomials, in which the stiffness matrix is the identity.
class StrainSpace {
 public:
  StrainSpace(const std::vector<double>& breaks, int terms, int order)
      : nodes_(breaks, terms + 3),
        roots_(Matrix::Map(nodes_.weights.data(), nodes_.size(), 1).cwiseSqrt()),
        order_(order),
        strains_(nodes_.polynomials(terms)) {
    const Matrix integration = nodes_.integration(nodes_.x);
    slopes_ = order == 2 ? Matrix(integration * strains_) : strains_;
    displacements_ = roots_.asDiagonal() * (integration * slopes_);
  }

  /// The coefficients of a strain that is given as a function of the place.
  [[nodiscard]] Matrix of(const std::function<double(double)>& strain) const {
    return strains_.transpose() * (roots_.asDiagonal() * weighted(strain));
  }

  [[nodiscard]] Matrix all_vibrations() const { return principal_axes(displacements_.transpose() * displacements_); }

  /// The vibration modes within the span of orthonormal shapes, each with a peak displacement of 1.
  [[nodiscard]] Matrix modes(const Matrix& shapes) const {
    const Matrix moved = displacements_ * shapes;
    Matrix result = shapes * principal_axes(moved.transpose() * moved);
    std::vector<double> places;
    for (int i = peak_samples; i > 0; --i) places.push_back(static_cast<double>(i) / peak_samples);
    places.insert(places.end(), nodes_.breaks.begin(), nodes_.breaks.end());
    const Matrix along = nodes_.integration(places) * (slopes_ * result);
    for (int k = 0; k < result.cols(); ++k) {
      double peak = 0;
      for (const double value : along.col(k))
        peak = std::abs(value) > std::abs(peak) * (1 + equal_peaks) ? value : peak;
      result.col(k) /= peak;
    }
    return result;
  }

  [[nodiscard]] Truncation truncation(const Matrix& shapes, const Matrix& modes) const {
    Matrix motions = weighted([](double) { return 1.0; });
    if (order_ == 2) motions = beside(motions, weighted([](double x) { return x; }));
    Matrix loads = displacements_.transpose() * beside(motions, displacements_ * modes);
    for (int power = 0; order_ == 2 && power <= 2; ++power) {
      const Matrix tension = weighted([power](double x) { return power == 0 ? 1 : (1 - std::pow(x, power)) / power; });
      loads =
          beside(loads, slopes_.transpose() * (roots_.cwiseProduct(tension.col(0)).asDiagonal() * (slopes_ * modes)));
    }
    const Matrix responses = loads - shapes * (shapes.transpose() * loads), moved = displacements_ * responses;
    return {entries_of(responses.transpose() * responses), entries_of(moved.transpose() * moved)};
  }

 private:
  [[nodiscard]] Matrix weighted(const std::function<double(double)>& f) const {
    Matrix values(nodes_.size(), 1);
    for (int i = 0; i < nodes_.size(); ++i) values(i, 0) = roots_[i] * f(nodes_.x[i]);
    return values;
  }

  Stations nodes_;
  Eigen::VectorXd roots_;  // of the nodes' weights
  int order_;
  Matrix strains_, slopes_;  // at the nodes: the strain, and the displacement's slope
  Matrix displacements_;     // times the roots, so that its square is the mass matrix
};

/// Gram and Schmidt's step, twice over against rounding.
void add_shape(Matrix& shapes, Matrix shape) {
  for (int pass = 0; pass < 2; ++pass) shape -= shapes * (shapes.transpose() * shape);
  shapes = beside(shapes, shape / shape.norm());
}

Matrix orthonormal_shapes(const StrainSpace& space, const RodUse& use, int terms, int order) {
  const Matrix constant = space.of([](double) { return 1.0; });
  Matrix shapes(constant.rows(), 0);
  if (use.cantilever) {
    shapes = space.all_vibrations().leftCols(use.modes);
    if (use.has_weight) add_shape(shapes, space.of([order](double x) { return std::pow(1 - x, order); }));
  } else if (use.sections == 0 && use.modes < order) {  // alone, the tip load's shape bends best
    add_shape(shapes, space.of([](double x) { return 1 - x; }));
  } else {
    for (int j = 0; j < terms; ++j)
      add_shape(shapes, space.of([j](double x) { return algebra::legendre(x, j + 1)[j]; }));
  }
  const std::vector<double> breaks = use.breaks();
  for (std::size_t i = 1; i + 1 < breaks.size(); ++i) {
    for (int power = 0; power < order; ++power)
      add_shape(shapes,
                space.of([power, end = breaks[i]](double x) { return x < end ? std::pow(end - x, power) : 0; }));
  }
  return shapes;
}

}  // namespace

std::vector<double> RodUse::breaks() const {
  std::vector<double> rising = places, result = {0};
  std::ranges::sort(rising);
  for (const double place : rising) {
    if (place - result.back() >= least_piece && 1 - place >= least_last_piece) result.push_back(place);
  }
  result.push_back(1);
  return result;
}

RodBasis::RodBasis(const RodUse& use, int order) : terms(count_terms(use, order)) {
  const std::vector<double> breaks = use.breaks();
  const int pieces = static_cast<int>(breaks.size()) - 1, all = terms + response_terms;
  const StrainSpace space(breaks, all, order);
  const Matrix shapes = orthonormal_shapes(space, use, terms, order);
  const Matrix modes = space.modes(shapes);
  truncation = space.truncation(shapes, modes);
  modes_.resize(static_cast<Eigen::Index>(pieces) * terms, modes.cols());
  for (Eigen::Index piece = 0; piece < pieces; ++piece)
    modes_.middleRows(piece * terms, terms) = modes.middleRows(piece * all, terms);
}

Matrix RodBasis::strains(const Stations& nodes) const { return nodes.polynomials(terms) * modes_; }

}  // namespace appell::flexible
