#include "flexible/split.h"

#include <algorithm>
#include <cmath>

namespace appell::flexible {
namespace {

constexpr double cancelled = 1e-13;

double largest(const std::vector<double>& values) {
  double most = 0;
  for (const double x : values) most = std::max(most, std::abs(x));
  return most;
}

/// Drops what is rounding beside the greatest coefficient of its degree, in the polynomials as they were `before`.
template <class Vectors>
void drop_cancelled(Vectors& vectors, const Vectors& before) {
  std::array<double, 3> sizes{};
  for (const Quadratic3& vector : before) {
    for (const Quadratic& entry : vector)
      sizes = {std::max(sizes[0], std::abs(entry.constant)), std::max(sizes[1], largest(entry.linear)),
               std::max(sizes[2], largest(entry.hessian))};
  }
  for (Quadratic3& vector : vectors) {
    for (Quadratic& entry : vector) {
      if (std::abs(entry.constant) <= cancelled * sizes[0]) entry.constant = 0;
      entry.drop(cancelled * sizes[1], cancelled * sizes[2]);
    }
  }
}

}  // namespace

void add_point(std::array<Quadratic3, 3>& J, std::vector<Quadratic3>& H, double weight, const Quadratic3& r) {
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3, l = (i + 2) % 3;
    J[i][i].add(weight, r[j], r[j]);
    J[i][i].add(weight, r[l], r[l]);
    J[std::min(j, l)][std::max(j, l)].add(-weight, r[j], r[l]);
    for (std::size_t k = 0; k < H.size(); ++k) {  // r × ∂r/∂η_k
      const Quadratic along_j = r[j].slope(k), along_l = r[l].slope(k);
      H[k][i].add(weight * r[j].constant, along_l);
      H[k][i].add(-weight * r[l].constant, along_j);
      H[k][i].add(weight * along_l.constant, {0, r[j].linear});
      H[k][i].add(-weight * along_j.constant, {0, r[l].linear});
    }
  }
}

Remainder::Remainder(const Inertia& inertia) : J(inertia.J), H(inertia.H) {
  for (const double mass : inertia.masses) {
    M.emplace_back(inertia.masses.size());
    M.back()[M.size() - 1] = mass;
  }
}

Split::Split(double mass, const Quadratic3& com, const std::array<Quadratic3, 3>& moments, const Inertia& inertia)
    : points{{mass, com}}, remainder(inertia) {
  // Gram and Schmidt on the functions 1, X_1, X_2 and X_3. A point is the mean of r, weighed by one of the results.
  for (int j = 0; j < 3; ++j) {
    std::array<Quadratic3, 1> moment = {moments[j]};
    for (const auto& [weight, point] : points) {
      for (int i = 0; i < 3; ++i) moment[0][i].add(-weight * point[j].constant, point[i]);
    }
    drop_cancelled(moment, {moments[j]});
    const double square = moment[0][j].constant;
    if (!(square > 0)) continue;
    Quadratic3& point = points.emplace_back(square, Quadratic3{}).second;
    for (int i = 0; i < 3; ++i) point[i].add(1 / square, moment[0][i]);
  }
  for (const auto& [weight, point] : points) {
    add_point(remainder.J, remainder.H, -weight, point);
    for (const Quadratic& part : point) {
      for (std::size_t k = 0; k < part.linear.size(); ++k) {
        for (std::size_t l = 0; l < part.linear.size(); ++l)
          remainder.M[k][l] -= weight * part.linear[k] * part.linear[l];
      }
    }
  }
  drop_cancelled(remainder.J, inertia.J);
  drop_cancelled(remainder.H, inertia.H);
}

}  // namespace appell::flexible
