#include "mechanics/recursive.h"

#include <algorithm>
#include <cmath>

namespace appell::mechanics {
namespace {

using namespace algebra;

/// The share of a body's inertia that rounding may leave about an axis where it has none.
constexpr double pivot_rounding = 1e-14;

Placement placement(const Link& link) { return {link.R_PL, link.p_PL}; }

/// Whether a turn's inertia is a number that only rounding left, as of a point mass on a tilted axis.
bool is_rounding(Expr inertia, const Vec3& axis, const Mat3& rotational) {
  if (inertia.op() != Op::real) return false;
  Expr size;
  for (int k = 0; k < 3; ++k) size += axis[k] * axis[k] * rotational[k][k];
  return size.is_literal() && std::abs(inertia.literal()) < pivot_rounding * size.literal();
}

}  // namespace

Recursion::Recursion(System& system)
    : system_(system),
      links_(system.kinematics.links()),
      columns_(links_.size()),
      inertias_(links_.size()),
      resistances_(links_.size()),
      applied_(generalized(system.applied(false), system.velocities)) {
  for (const Expr v : system.velocities) index_.emplace(v, isize(index_));
  for (int i = 1; i < isize(links_); ++i) columns_[i] = columns_of(links_[i].relative, index_);
  for (const MassElement& element : system.elements) {
    if (element.has_own_velocities()) continue;
    const int link = element.link(system.kinematics);
    resistances_[link] = resistances_[link] + spatial(element.b);
    inertias_[link] = inertias_[link] + Inertia::of(element.M);
  }
}

/// What a link's own motion adds to its acceleration, while every velocity is steady.
Spatial Recursion::bias(int link) const {
  const Link& L = links_[link];
  Exprs rates;
  for (const Column& column : columns_[link]) rates.push_back(system_.accelerations[column.velocity]);
  Rewriter steady = zeroing(rates);
  const Spatial carried = L.inherit(links_[L.parent].velocity);
  return {each(steady, system_.kinematics.rates(L.relative.linear)) + cross(carried.angular, L.relative.linear) +
              cross(carried.linear, L.relative.angular),
          each(steady, system_.kinematics.rates(L.relative.angular)) + cross(carried.angular, L.relative.angular)};
}

/// Each link's acceleration. Gravity enters as an upward acceleration of the world.
std::vector<Spatial> Recursion::outward(const Vec3& gravity) const {
  std::vector<Spatial> a(links_.size());
  a[0].linear = -gravity;
  for (int i = 1; i < isize(links_); ++i) {
    a[i] = links_[i].inherit(a[links_[i].parent]) + bias(i);
    for (const Column& column : columns_[i]) a[i] = a[i] + system_.accelerations[column.velocity] * column.S;
  }
  return a;
}

Exprs Recursion::resistance(const MassElement& element, const std::vector<Spatial>& a) const {
  const int link = element.link(system_.kinematics);
  Exprs w_rates(a[link].linear.begin(), a[link].linear.end());
  append(w_rates, a[link].angular);
  for (int k = MassElement::rigid; k < isize(element.w); ++k) w_rates.push_back(prime(element.w[k]));
  return element.resistance(w_rates);
}

ExprMatrix Recursion::resistances(const Vec3& gravity) const {
  const std::vector<Spatial> a = outward(gravity);
  ExprMatrix loads;
  for (const MassElement& element : system_.elements) loads.push_back(resistance(element, a));
  return loads;
}

Exprs Recursion::balance() const { return inward(system_.gravity, each(std::negate<>(), applied_)); }

Exprs Recursion::inward(const Vec3& gravity, Exprs sums) const {
  const std::vector<Spatial> a = outward(gravity);
  std::vector<Spatial> force(links_.size());
  for (int i = 1; i < isize(links_); ++i) force[i] = inertias_[i] * a[i] + resistances_[i];
  for (const MassElement& element : system_.elements) {
    if (!element.has_own_velocities()) continue;
    const int link = element.link(system_.kinematics);
    const Exprs load = resistance(element, a);
    force[link] = force[link] + spatial(load);
    for (int k = MassElement::rigid; k < isize(load); ++k) sums[index_.at(element.w[k])] += load[k];
  }
  for (int i = isize(links_) - 1; i > 0; --i) {
    for (const Column& column : columns_[i]) sums[column.velocity] += power(column.S, force[i]);
    force[links_[i].parent] = force[links_[i].parent] + placement(links_[i]).hand_down(force[i]);
  }
  return sums;
}

std::vector<Inertia> Recursion::composite_inertias() const {
  std::vector<Inertia> composite = inertias_;
  for (int i = isize(links_) - 1; i > 0; --i) {
    const int parent = links_[i].parent;
    if (parent > 0) composite[parent] = composite[parent] + placement(links_[i]).hand_down(composite[i]);
  }
  return composite;
}

double Recursion::mass_entries() const {
  std::vector<double> above(links_.size());  // the velocities that move each link
  double count = 0;
  for (int i = 1; i < isize(links_); ++i) {
    above[i] = above[links_[i].parent] + isize(columns_[i]);
    count += 2 * above[i] * isize(columns_[i]);
  }
  return count;
}

SparseRows Recursion::mass_rows() const {
  const int n = isize(applied_);
  std::vector<std::map<int, Expr>> M(n);
  const std::vector<Inertia> composite = composite_inertias();
  for (int i = 1; i < isize(links_); ++i) {
    for (const Column& column : columns_[i]) {
      const int k = column.velocity;
      Spatial force = composite[i] * column.S;
      for (int up = i; up > 0; force = placement(links_[up]).hand_down(force), up = links_[up].parent) {
        for (const Column& other : columns_[up]) {
          const int j = other.velocity;
          if (up == i && j > k) continue;
          const Expr entry = power(other.S, force);
          if (up == i && j == k && is_rounding(entry, column.S.angular, composite[i].rotational)) continue;
          M[std::min(j, k)][std::max(j, k)] += (j == k && up != i ? 2 : 1) * entry;
        }
      }
    }
  }
  for (const MassElement& element : system_.elements) {
    if (!element.has_own_velocities()) continue;
    const Exprs moving = symbols_of(element.w, tiers(Tier::velocity));
    ExprMatrix J;
    for (const Expr v : moving) J.push_back(each(Derivative(v), element.w));
    for (int k = 0; k < isize(moving); ++k) {
      Exprs momentum;
      for (const Exprs& row : element.M) momentum.push_back(dot(row, J[k]));
      for (int j = 0; j <= k; ++j) M[index_.at(moving[j])][index_.at(moving[k])] += dot(J[j], momentum);
    }
  }
  for (int j = 0; j < n; ++j) {
    for (auto entry = M[j].upper_bound(j); entry != M[j].end(); ++entry) M[entry->first][j] = entry->second;
  }
  SparseRows rows;
  rows.reserve(n);
  for (const std::map<int, Expr>& row : M) rows.emplace_back(n, row);
  return rows;
}

}  // namespace appell::mechanics
