#include "numerics/coulomb.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace appell::numerics {
namespace {

/// How much the forces give way: at first, at least and at most; and the ratios by which that changes.
constexpr double first_softness = 1e-5, least_softness = 1e-13, most_softness = 10;
constexpr double softening = 100, quick_hardening = 1e-2, slow_hardening = 0.3;
/// Of the greatest b: the miss that is sought, that which will do, and the forces that mean there is no solution.
constexpr double sought_miss = 1e-15, sufficient_miss = 1e-8, boundless_forces = 1e11;
constexpr int most_proximal_steps = 300, most_idle_steps = 4;
/// Newton's first steps are whole, since they must find which contacts act. The later ones must lessen the miss.
constexpr int whole_steps = 8, most_newton_steps = 40, most_step_halvings = 12;

class AlartCurnier {
 public:
  using Forces = Eigen::VectorXd;

  AlartCurnier(const Matrix& W, const Vector& b, const Cones& cones)
      : W_(W), b_(Eigen::Map<const Forces>(b.data(), std::ssize(b))), cones_(cones), size_(max_norm(b)) {}

  std::optional<Vector> solve() {
    Forces x = Forces::Zero(b_.size()), best = x;
    double softness = first_softness, hardening = quick_hardening, least = miss(x, x, 0), before = least;
    // Where both sticking and sliding would do, a start with all held finds the former.
    Forces guess = -solved(W_ + softness * Matrix::Identity(x.size(), x.size()), b_);
    for (int pass = 0, idle = 0; pass < most_proximal_steps && least > allowed(best) && idle < most_idle_steps;
         ++pass) {
      if (!newton(guess, x, softness)) {
        softness = std::min(softening * softness, most_softness);
        hardening = slow_hardening;
        guess = x;
        continue;
      }
      x = guess;
      if (x.lpNorm<Eigen::Infinity>() > boundless_forces * size_) break;
      const double now = miss(x, x, 0);
      idle = now > least / 2 && (softness == least_softness || least < sufficient_miss * sufficient_miss * size_)
                 ? idle + 1
                 : 0;
      if (now < least) std::tie(least, best) = std::pair(now, x);
      if (now > quick_hardening * std::exchange(before, now)) softness = std::max(hardening * softness, least_softness);
    }
    if (!(least <= sufficient_miss * size_ + allowed(best))) return std::nullopt;
    return Vector(best.data(), best.data() + best.size());
  }

 private:
  [[nodiscard]] double allowed(const Forces& x) const { return sought_miss * (size_ + x.lpNorm<1>()); }

  /// Leaves the equations' values, and if asked their derivatives. The forces give way about the centre.
  double miss(const Forces& x, const Forces& centre, double softness, bool with_slopes = false) {
    const double weight = 1 / (1 + softness);
    const Forces trial = x - weight * (W_ * x + b_ + softness * (x - centre));
    const Eigen::Index size = x.size();
    if (with_slopes)
      slopes_ = weight * (Matrix::Identity(size, size) - W_);  // of the trial, and then of its projection
    values_ = trial;
    for (const auto& [n, first, count, coefficient, is_one_sided] : cones_) {
      if (n >= 0 && is_one_sided && trial[n] < 0) {
        values_[n] = 0;
        if (with_slopes) slopes_.row(n).setZero();
      }
      const double limit = coefficient * (n < 0 ? 1 : values_[n]), length = trial.segment(first, count).norm();
      if (length <= limit && limit > 0) continue;
      const Forces way = trial.segment(first, count) / (length > 0 ? length : 1);
      values_.segment(first, count) = limit * way;
      if (!with_slopes) continue;
      Matrix rows = slopes_.middleRows(first, count);
      rows = (length > 0 ? limit / length : 0) * (rows - way * (way.transpose() * rows));
      if (n >= 0) rows += coefficient * way * slopes_.row(n);
      slopes_.middleRows(first, count) = rows;
    }
    values_ = x - values_;
    if (with_slopes) slopes_ = Matrix::Identity(size, size) - slopes_;
    return values_.norm();
  }

  bool newton(Forces& x, const Forces& centre, double softness) {
    for (int pass = 0; pass < most_newton_steps; ++pass) {
      const double before = miss(x, centre, softness, true);
      if (before <= allowed(x)) return true;
      const Forces step = -solved(slopes_, values_);
      if (!step.allFinite()) return false;
      double length = 1;
      for (int halvings = 0; pass >= whole_steps && !(miss(x + length * step, centre, softness) < before); ++halvings) {
        if (halvings + 1 == most_step_halvings) return before <= softening * allowed(x);
        length /= 2;
      }
      x += length * step;
    }
    return false;
  }

  const Matrix& W_;
  const Forces b_;
  const Cones& cones_;
  const double size_;
  Forces values_;
  Matrix slopes_;
};

}  // namespace

std::optional<Vector> coulomb_forces(const Matrix& W, const Vector& b, const Cones& cones) {
  return W.allFinite() && all_finite(b) ? AlartCurnier(W, b, cones).solve() : std::nullopt;
}

}  // namespace appell::numerics
