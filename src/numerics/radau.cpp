#include "numerics/radau.h"

#include <algorithm>
#include <cmath>

#include "numerics/tableau.h"

namespace appell::numerics {
namespace {

using Complex = std::complex<double>;
using Triple = std::array<Complex, 3>;

/// Newton's method ends within this share of the tolerance, or where its rate of contraction promises half of that.
constexpr double newton_share = 0.01, quick_rate = 0.5;
/// It gives up after so many passes, or at so slow a rate. After more than a few, it wants a new Jacobian.
constexpr int most_passes = 10, few_passes = 2;
constexpr double hopeless_rate = 0.9;
/// A step within this share of the last keeps its factors.
constexpr double same_step = 1e-9;

const double root6 = std::sqrt(6.0);
const std::array<double, 3> nodes = {(4 - root6) / 10, (4 + root6) / 10, 1};
const std::array<double, 3> error_weights = {(-13 - 7 * root6) / 3, (-13 + 7 * root6) / 3, -1.0 / 3};

/// An eigenvalue of the tableau's inverse, with its right and left vectors.
struct Mode {
  Complex value;
  Triple right, left;
};

Triple cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The eigenvalues are the poles of the stability function: the roots of z³ − 9z² + 36z − 60.
Mode mode_near(Complex z) {
  constexpr int root_passes = 20;
  for (int pass = 0; pass < root_passes; ++pass)
    z -= (((z - 9.0) * z + 36.0) * z - 60.0) / ((3.0 * z - 18.0) * z + 36.0);
  std::array<Triple, 3> a = {{{(88 - 7 * root6) / 360, (296 - 169 * root6) / 1800, (-2 + 3 * root6) / 225},
                              {(296 + 169 * root6) / 1800, (88 + 7 * root6) / 360, (-2 - 3 * root6) / 225},
                              {(16 - root6) / 36, (16 + root6) / 36, 1.0 / 9}}};
  for (int i = 0; i < 3; ++i) a[i][i] -= 1.0 / z;
  Mode mode{z, cross(a[0], a[1]), cross({a[0][0], a[1][0], a[2][0]}, {a[0][1], a[1][1], a[2][1]})};
  const Complex overlap = mode.left[0] * mode.right[0] + mode.left[1] * mode.right[1] + mode.left[2] * mode.right[2];
  for (Complex& entry : mode.left) entry /= overlap;
  return mode;
}

const Mode real_mode = mode_near(3.6), complex_mode = mode_near({2.7, 3.0});

}  // namespace

Radau::Radau(const Ode& ode, int size)
    : Stepper(ode, size), n_(size), jacobian_(ode, size), point_(size), real_step_(size), complex_step_(size) {
  Z_.fill(Vector(size));
  F_.fill(Vector(size));
}

void Radau::restart() {
  stale_ = true;
  last_.h = 0;
}

double Radau::stiffness() const { return factored_h_ * jacobian_.fastest_rate() / dormand_prince_5().stability; }

void Radau::refresh(double t, const Vector& y) {
  jacobian_.take(t, y);
  jacobian_t_ = t;
  factored_h_ = 0;
  stale_ = false;
}

void Radau::factor(double h) {
  if (std::abs(h - factored_h_) < same_step * h) return;
  jacobian_.factor(real_mode.value.real() / h, complex_mode.value / h);
  factored_h_ = h;
}

bool Radau::converge(double t, double h, const Vector& y) {
  factor(h);
  for (int s = 0; s < 3; ++s) {  // start from the last step's polynomial, carried on
    if (last_.h > 0) last_.at(t + nodes[s] * h, Z_[s]);
    for (int i = 0; i < n_; ++i) Z_[s][i] = last_.h > 0 ? Z_[s][i] - y[i] : 0;
  }
  double previous = INFINITY;
  for (int pass = 0; pass < most_passes; ++pass) {
    for (int s = 0; s < 3; ++s) {
      for (int i = 0; i < n_; ++i) point_[i] = y[i] + Z_[s][i];
      if (!ode_.rates(t + nodes[s] * h, point_, F_[s])) return false;
    }
    for (int i = 0; i < n_; ++i) {
      complex_step_[i] = real_step_[i] = 0;
      for (int s = 0; s < 3; ++s) {
        real_step_[i] += real_mode.left[s].real() * (F_[s][i] - real_mode.value.real() / h * Z_[s][i]);
        complex_step_[i] += complex_mode.left[s] * (F_[s][i] - complex_mode.value / h * Z_[s][i]);
      }
    }
    jacobian_.solve(real_step_);
    jacobian_.solve(complex_step_);
    double size = 0;
    for (int s = 2; s >= 0; --s) {
      for (int i = 0; i < n_; ++i) {
        point_[i] = real_mode.right[s].real() * real_step_[i] + 2 * (complex_mode.right[s] * complex_step_[i]).real();
        Z_[s][i] += point_[i];
        end[i] = y[i] + Z_[2][i];
      }
      size = std::max(size, ode_.measure(point_, end, newton_share));
    }
    const double rate = size / previous;
    if (size <= 1 || (pass > 1 && rate < quick_rate && 2 * size * rate <= 1)) {
      stale_ = pass > few_passes;
      return true;
    }
    if (!std::isfinite(size) || (pass > 1 && rate > hopeless_rate)) return false;
    previous = size;
  }
  return false;
}

void Radau::estimate(double h, const Vector& f) {
  for (int i = 0; i < n_; ++i) {
    error[i] = f[i] + (error_weights[0] * Z_[0][i] + error_weights[1] * Z_[1][i] + error_weights[2] * Z_[2][i]) / h;
  }
  jacobian_.solve(error);
}

bool Radau::attempt(double t, double h, const Vector& y, const Vector& f) {
  if (stale_) refresh(t, y);
  if (!converge(t, h, y)) {
    if (jacobian_t_ == t) return false;
    refresh(t, y);
    if (!converge(t, h, y)) return false;
  }
  estimate(h, f);
  if (ode_.measure(error, end, 1) > 1) {  // filter once more: a stiff part that has decayed is no error
    for (int i = 0; i < n_; ++i) point_[i] = y[i] + error[i];
    if (ode_.rates(t, point_, F_[0])) estimate(h, F_[0]);
  }
  return ode_.rates(t + h, end, end_rates);
}

bool Radau::interpolate(DenseOutput& dense) {
  dense.F.setZero(3, n_);
  for (int i = 0; i < n_; ++i) {
    const auto bend = [&](int s) { return (Z_[s][i] / nodes[s] - Z_[2][i]) / (1 - nodes[s]); };
    dense.F(0, i) = Z_[2][i];
    dense.F(2, i) = (bend(1) - bend(0)) / (nodes[1] - nodes[0]);
    dense.F(1, i) = bend(0) - nodes[0] * dense.F(2, i);
  }
  last_ = dense;
  return true;
}

}  // namespace appell::numerics
