#include "numerics/cones.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace appell::numerics {
namespace {

using Column = Eigen::VectorXd;

/// The equations give way by these shares of their multipliers: by less and less, from the first to the last.
constexpr double first_give = 1e-1, last_give = 1e-14, give_ratio = 1e-2;
/// A miss that keeps this share of itself as they give less is a true one.
constexpr double lasting_miss = 0.9999;
constexpr int most_dual_steps = 40, most_dual_halvings = 60;
constexpr double dual_rounding = 4e-16;

/// Moves these entries of x to the nearest point of the cone, and gives that move's derivative.
void project_onto(const Cone& cone, Column& x, Matrix& slopes) {
  const auto [n, first, count, mu, is_one_sided] = cone;
  if (cone.contains(x.data())) return;
  const double size = cone.friction(x.data());
  const Column way = size > 0 ? Column(x.segment(first, count) / size) : Column::Zero(count);
  const double weight = 1 / (1 + (count > 0 ? mu * mu : 0));
  const double normal = n < 0 ? 1 : std::max(0.0, weight * (x[n] + mu * size));
  x.segment(first, count) = mu * normal * way;
  auto across = slopes.block(first, first, count, count);
  across = (size > 0 ? mu * normal / size : 0) * (Matrix::Identity(count, count) - way * way.transpose());
  if (n < 0) return;
  x[n] = normal;
  slopes(n, n) = normal > 0 ? weight : 0;
  if (normal == 0) return;
  across += weight * mu * mu * way * way.transpose();
  slopes.block(first, n, count, 1) = weight * mu * way;
  slopes.block(n, first, 1, count) = weight * mu * way.transpose();
}

/// The forces are the projection of basisᵀ y onto the cones. So Newton's method finds y, on a convex function.
class Dual {
 public:
  Dual(const Cones& cones, const Matrix& basis, const Column& start)
      : cones_(cones), basis_(basis), sides_(basis * start), y_(sides_) {}

  /// Returns what the forces leave of the equations.
  Column solve(double give) {
    give_ = give;
    for (int pass = 0; pass < most_dual_steps; ++pass) {
      const Column slope = gradient(y_);
      if (slope.norm() <= dual_rounding * (sides_.norm() + y_.norm())) break;
      Matrix curvature = basis_ * slopes_ * basis_.transpose();
      curvature.diagonal().array() += give;
      const Column step = -solved(curvature, slope);
      y_ += length_along(step, slope.dot(step)) * step;
    }
    return give * y_ - gradient(y_);
  }

  Column forces;

 private:
  Column gradient(const Column& y) {
    forces = basis_.transpose() * y;
    slopes_.setIdentity(forces.size(), forces.size());
    for (const Cone& cone : cones_) project_onto(cone, forces, slopes_);
    return basis_ * forces + give_ * y - sides_;
  }

  /// To where the slope along the step is at most half of its first size.
  double length_along(const Column& step, double first) {
    double low = 0, high = 1, length = 1;
    for (int pass = 0; pass < most_dual_halvings; ++pass) {
      const double slope = gradient(y_ + length * step).dot(step);
      if (std::abs(slope) <= -first / 2 || (slope < 0 && pass == 0)) break;
      (slope < 0 ? low : high) = length;
      length = (low + high) / 2;
    }
    return length;
  }

  const Cones& cones_;
  const Matrix& basis_;
  Column sides_, y_;
  Matrix slopes_;
  double give_ = 0;
};

}  // namespace

double Cone::friction(const double* x) const {
  double square = 0;
  for (int k = first; k < first + count; ++k) square += x[k] * x[k];
  return std::sqrt(square);
}

double keep_within(const Cones& cones, const Matrix& basis, Vector& x) {
  if (!all_finite(x) || std::ranges::all_of(cones, [&](const Cone& cone) { return cone.contains(x.data()); })) return 0;
  Eigen::Map<Column> forces(x.data(), std::ssize(x));
  Dual dual(cones, basis, forces);
  Column miss;
  double before = INFINITY, give = first_give;
  while (give > last_give) {
    miss = dual.solve(give);
    give *= give_ratio;
    if (miss.norm() > lasting_miss * std::exchange(before, miss.norm())) break;
  }
  forces = dual.forces + basis.transpose() * miss;
  return miss.norm();
}

}  // namespace appell::numerics
