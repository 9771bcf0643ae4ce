#include "flexible/expansion.h"

#include <algorithm>
#include <cmath>

#include "algebra/traverse.h"

namespace appell::flexible {

using namespace algebra;

namespace {

/// The twelfths, which the straight beam has, are exact.
Expr coefficient(double x) {
  constexpr double rounding = 1e-14;
  const double twelfths = std::round(12 * x);
  return std::abs(x) <= 1 && std::abs(12 * x - twelfths) <= rounding * std::abs(twelfths)
             ? Expr(static_cast<int>(twelfths)) / 12
             : real(x);
}

/// Row k of the Hessian, times the variables.
Expr curvature(const Quadratic& polynomial, int k, const Exprs& variables) {
  Expr sum;
  const int n = polynomial.hessian.empty() ? 0 : isize(variables);
  for (int l = 0; l < n; ++l) sum += coefficient(polynomial.hessian[k * n + l]) * variables[l];
  return sum;
}

}  // namespace

Expansion::Expansion(Exprs eta, Exprs units) : eta_(std::move(eta)), units_(std::move(units)) {
  for (int k = 0; k < isize(eta_); ++k) variables_.push_back(eta_[k] / units_[k]);
}

Expr Expansion::slope(const Quadratic& polynomial, int k) const {
  return (coefficient(polynomial.linear.empty() ? 0 : polynomial.linear[k]) + curvature(polynomial, k, variables_)) /
         units_[k];
}

Expr Expansion::operator()(const Quadratic& polynomial) const {
  Expr first, second;
  for (int k = 0; k < isize(polynomial.linear); ++k) first += coefficient(polynomial.linear[k]) * variables_[k];
  for (int k = 0; k < isize(variables_); ++k) second += curvature(polynomial, k, variables_) * variables_[k];
  return coefficient(polynomial.constant) + first + second / 2;
}

Vec3 Expansion::operator()(const Quadratic3& vector) const {
  return {(*this)(vector[0]), (*this)(vector[1]), (*this)(vector[2])};
}

Vec3 Expansion::first_order(const Quadratic3& vector) const {
  return (*this)(Quadratic3{{{0, vector[0].linear}, {0, vector[1].linear}, {0, vector[2].linear}}});
}

model::Flexible Expansion::body(const Split& numbers, Expr mass, Expr size) const {
  model::Flexible body;
  for (const auto& [weight, p] : numbers.points) {
    body.points.push_back({coefficient(weight) * mass, size * (*this)(p), {}});
    for (int k = 0; k < isize(eta_); ++k)
      body.points.back().slopes.push_back(size * Vec3{slope(p[0], k), slope(p[1], k), slope(p[2], k)});
  }
  for (const Expr eta : eta_) body.modes.push_back({eta, {}, {}, Exprs(eta_.size())});
  add_remainder(body, numbers.remainder, mass * size * size);
  return body;
}

void Expansion::add_remainder(model::Flexible& body, const Remainder& inertia, Expr weight) const {
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      const Quadratic& entry = inertia.J[std::min(i, j)][std::max(i, j)];
      body.inertia[i][j] += weight * (*this)(entry);
      for (int k = 0; k < isize(eta_); ++k) body.modes[k].inertia_slope[i][j] += weight * slope(entry, k);
    }
  }
  for (int k = 0; k < isize(eta_); ++k) {
    model::Flexible::Mode& mode = body.modes[k];
    mode.coupling = mode.coupling + (weight / units_[k]) * (*this)(inertia.H[k]);
    for (int l = 0; l < isize(eta_); ++l)
      mode.masses[l] += coefficient(inertia.M[k][l]) * (weight / (units_[k] * units_[l]));
  }
}

model::Rotation rotation_by(const Vec3& turn, const std::function<Expr(Expr)>& rate) {
  if (is_zero(turn)) return {};
  for (int i = 0; i < 3; ++i) {
    if (turn == turn[i] * identity()[i]) return {model::turn_about(identity()[i], turn[i])};
  }
  const Expr gain = 4 / (4 + dot(turn, turn));
  const Vec3 turning = each(rate, turn);
  return {model::known_turn(identity() + gain * (skew(turn) + (Expr(1) / 2) * (skew(turn) * skew(turn))),
                            gain * (turning - cross(turn, turning) / 2))};
}

}  // namespace appell::flexible
