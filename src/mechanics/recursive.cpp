#include "mechanics/recursive.h"

#include <algorithm>

namespace appell::mechanics {
namespace {

using namespace algebra;

constexpr int max_unrolled = 40;  // velocities; past it a numeric factorization is the quicker to get ready
constexpr int max_compared = 8;   // past it the articulated-body recursion is as quick or quicker

Spatial operator+(const Spatial& a, const Spatial& b) { return {a.linear + b.linear, a.angular + b.angular}; }
Spatial operator*(Expr k, const Spatial& a) { return {k * a.linear, k * a.angular}; }
Expr power(const Spatial& motion, const Spatial& force) {
  return dot(motion.linear, force.linear) + dot(motion.angular, force.angular);
}
Spatial spatial(const Exprs& x) { return {{x[0], x[1], x[2]}, {x[3], x[4], x[5]}}; }

/// A force on a link, at its parent's origin and in its parent's axes.
Spatial hand_down(const Link& link, const Spatial& force) {
  const Vec3 linear = link.R_PL * force.linear;
  return {linear, link.R_PL * force.angular + cross(link.p_PL, linear)};
}

/// Takes the lower triangle from the upper, so that it is never computed.
Mat3 symmetric(Mat3 m) {
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < i; ++j) m[i][j] = m[j][i];
  }
  return m;
}

/// R m Rᵀ. Under a turn about a coordinate axis, the trace in that plane stays, and an isotropic plane is left alone.
Mat3 rotated_symmetric(const Mat3& R, const Mat3& m) {
  if (m == m[0][0] * identity()) return m;
  Mat3 result = symmetric(R * m * transpose(R));
  for (int k = 0; k < 3; ++k) {
    const int i = (k + 1) % 3, j = (k + 2) % 3;
    if (R[k] != identity()[k] || R[i][i].is_literal()) continue;
    const Expr c = R[i][i], s = R[j][i], gap = m[i][i] - m[j][j];
    const Expr shift = s * (s * gap + 2 * (c * m[i][j]));
    result[i][i] = m[i][i] - shift;
    result[j][j] = m[j][j] + shift;
    result[i][j] = result[j][i] = m[i][j] + s * (c * gap - 2 * (s * m[i][j]));
  }
  return result;
}

/// Roughly the cycles that the results take: a processor is bound by their number of operations or by their longest
/// chain, and on a small tree the articulated-body recursion is nearly all chain. On 7 planar links the LDLᵀ has
/// 30% more operations, and takes 30% less time.
double cycles(const Exprs& results) {
  const Exprs nodes = nodes_of(results);
  Memo<double> ready;
  double longest = 0;
  for (const Expr e : nodes) {
    const Node node = e.node();
    double start = 0;
    for (int i = 0; i < node.arity; ++i) start = std::max(start, ready[node.args[i]]);
    ready.set(e, start + (node.op == Op::div ? 13 : node.arity < 2 ? 0 : 2.2));
    longest = std::max(longest, ready[e]);
  }
  return longest + 0.25 * static_cast<double>(nodes.size());
}

}  // namespace

Spatial Recursion::Inertia::operator*(const Spatial& motion) const {
  return {mass * motion.linear + coupling * motion.angular,
          transpose(coupling) * motion.linear + rotational * motion.angular};
}

void Recursion::Inertia::add_child(const Inertia& child, const Link& link) {
  const Mat3 &R = link.R_PL, P = skew(link.p_PL);
  const Mat3 A = rotated_symmetric(R, child.mass), B = R * child.coupling * transpose(R), shifted = B - A * P;
  mass = mass + A;
  coupling = coupling + shifted;
  rotational = symmetric(rotational + rotated_symmetric(R, child.rotational) + P * shifted - transpose(B) * P);
}

Recursion::Recursion(System& system)
    : system_(system),
      links_(system.kinematics.links()),
      columns_(links_.size()),
      inertias_(links_.size()),
      resistances_(links_.size()),
      applied_(generalized(system.applied(false), system.velocities)) {
  for (const Expr v : system.velocities) index_.emplace(v, isize(index_));
  for (int i = 1; i < isize(links_); ++i) {
    const Spatial& relative = links_[i].relative;
    Exprs entries(relative.linear.begin(), relative.linear.end());
    append(entries, relative.angular);
    for (const Expr v : symbols_of(entries, tiers(Tier::velocity))) {
      columns_[i].push_back({index_.at(v), spatial(each(Derivative(v), entries))});
    }
  }
  for (const MassElement& element : system.elements) {
    if (element.has_own_velocities()) continue;
    const int link = system.kinematics.pose(element.frame).link;
    resistances_[link] = resistances_[link] + spatial(element.b);
    for (int i = 0; i < 3; ++i) {
      Inertia& sum = inertias_[link];
      sum.mass[i] = sum.mass[i] + spatial(element.M[i]).linear;
      sum.coupling[i] = sum.coupling[i] + spatial(element.M[i]).angular;
      sum.rotational[i] = sum.rotational[i] + spatial(element.M[i + 3]).angular;
    }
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

Exprs Recursion::balance() const {
  // Outward: accelerations. Gravity enters as an upward acceleration of the world.
  std::vector<Spatial> a(links_.size()), force(links_.size());
  a[0].linear = -system_.gravity;
  for (int i = 1; i < isize(links_); ++i) {
    a[i] = links_[i].inherit(a[links_[i].parent]) + bias(i);
    for (const Column& column : columns_[i]) a[i] = a[i] + system_.accelerations[column.velocity] * column.S;
    force[i] = inertias_[i] * a[i] + resistances_[i];
  }
  Exprs result = each(std::negate<>(), applied_);
  for (const MassElement& element : system_.elements) {
    if (!element.has_own_velocities()) continue;
    const int link = system_.kinematics.pose(element.frame).link;
    Exprs w_rates(a[link].linear.begin(), a[link].linear.end());
    append(w_rates, a[link].angular);
    for (int k = MassElement::rigid; k < isize(element.w); ++k) w_rates.push_back(prime(element.w[k]));
    const Exprs load = element.resistance(w_rates);
    force[link] = force[link] + spatial(load);
    for (int k = MassElement::rigid; k < isize(load); ++k) result[index_.at(element.w[k])] += load[k];
  }
  // Inward: forces.
  for (int i = isize(links_) - 1; i > 0; --i) {
    for (const Column& column : columns_[i]) result[column.velocity] += power(column.S, force[i]);
    force[links_[i].parent] = force[links_[i].parent] + hand_down(links_[i], force[i]);
  }
  return result;
}

std::vector<Recursion::Inertia> Recursion::composite_inertias() const {
  std::vector<Inertia> composite = inertias_;
  for (int i = isize(links_) - 1; i > 0; --i) {
    if (links_[i].parent > 0) composite[links_[i].parent].add_child(composite[i], links_[i]);
  }
  return composite;
}

ExprMatrix Recursion::mass_matrix() const {
  const int n = isize(applied_);
  ExprMatrix M(n, Exprs(n));
  const std::vector<Inertia> composite = composite_inertias();
  for (int i = 1; i < isize(links_); ++i) {
    for (const Column& column : columns_[i]) {
      const int k = column.velocity;
      Spatial force = composite[i] * column.S;
      for (int up = i; up > 0; force = hand_down(links_[up], force), up = links_[up].parent) {
        for (const Column& other : columns_[up]) {
          const int j = other.velocity;
          if (up == i && j > k) continue;
          M[std::min(j, k)][std::max(j, k)] += (j == k && up != i ? 2 : 1) * power(other.S, force);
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
    for (int k = 0; k < j; ++k) M[j][k] = M[k][j];
  }
  return M;
}

ExplicitDynamics Recursion::articulated() const {
  const int n = isize(applied_);
  ExplicitDynamics result{Exprs(n), Exprs(n), Exprs(n)};
  std::vector<Inertia> inertia = inertias_;
  std::vector<Spatial> resistance = resistances_, biases(links_.size()), gain(n);
  for (int i = 1; i < isize(links_); ++i) biases[i] = bias(i);

  // Inward: each column in turn gives way, and what is left goes to the parent.
  for (int i = isize(links_) - 1; i > 0; --i) {
    Inertia& I = inertia[i];
    for (const auto& [j, S] : columns_[i]) {
      const Spatial U = I * S;
      result.pivots[j] = power(S, U);
      const Expr inverse = 1 / result.pivots[j];
      gain[j] = inverse * U;
      const Expr excess = applied_[j] - power(S, resistance[i]);
      result.accelerations[j] = inverse * excess;
      I = {symmetric(I.mass - outer(U.linear, gain[j].linear)), I.coupling - outer(U.linear, gain[j].angular),
           symmetric(I.rotational - outer(U.angular, gain[j].angular))};
      resistance[i] = resistance[i] + excess * gain[j];
      // Along a coordinate axis, what gave way is exactly 0, and the resistance is the applied force.
      for (int k = 0; k < 3; ++k) {
        const bool slides = is_zero(S.angular) && S.linear == identity()[k];
        if (!slides && !(is_zero(S.linear) && S.angular == identity()[k])) continue;
        Mat3& own = slides ? I.mass : I.rotational;
        for (int m = 0; m < 3; ++m) own[k][m] = own[m][k] = (slides ? I.coupling[k][m] : I.coupling[m][k]) = 0;
        (slides ? resistance[i].linear : resistance[i].angular)[k] = applied_[j];
      }
    }
    const int parent = links_[i].parent;
    if (parent == 0) continue;
    inertia[parent].add_child(I, links_[i]);
    resistance[parent] = resistance[parent] + hand_down(links_[i], resistance[i] + I * biases[i]);
  }
  // Outward: accelerations.
  std::vector<Spatial> a(links_.size());
  a[0].linear = -system_.gravity;
  for (int i = 1; i < isize(links_); ++i) {
    a[i] = links_[i].inherit(a[links_[i].parent]) + biases[i];
    for (auto column = columns_[i].rbegin(); column != columns_[i].rend(); ++column) {
      Expr& acceleration = result.accelerations[column->velocity];
      acceleration -= power(a[i], gain[column->velocity]);
      a[i] = a[i] + acceleration * column->S;
    }
  }
  const std::vector<Inertia> composite = composite_inertias();
  for (int i = 1; i < isize(links_); ++i) {
    for (const auto& [j, S] : columns_[i]) result.diagonal[j] = power(S, composite[i] * S);
  }
  return result;
}

/// Eliminates from the last velocity to the first: on a tree, that fills in no zero.
ExplicitDynamics Recursion::factored() const {
  ExprMatrix M = mass_matrix();
  const int n = isize(M);
  ExplicitDynamics result{each(std::negate<>(), each(zeroing(system_.accelerations), balance())), Exprs(n), Exprs(n)};
  Exprs& x = result.accelerations;
  for (int k = 0; k < n; ++k) result.diagonal[k] = M[k][k];
  for (int k = n - 1; k >= 0; --k) {
    result.pivots[k] = M[k][k];
    const Expr inverse = 1 / M[k][k];
    for (int i = k - 1; i >= 0; --i) {
      const Expr factor = M[k][i] * inverse;
      for (int j = 0; j <= i; ++j) M[i][j] -= factor * M[k][j];
      x[i] -= factor * x[k];
      M[k][i] = factor;
    }
    x[k] = x[k] * inverse;
  }
  for (int k = 0; k < n; ++k) {
    for (int i = 0; i < k; ++i) x[k] -= M[k][i] * x[i];
  }
  return result;
}

std::optional<ExplicitDynamics> Recursion::solve() const {
  const int n = isize(applied_);
  std::vector<int> owners(n);
  for (const std::vector<Column>& columns : columns_) {
    for (const Column& column : columns) ++owners[column.velocity];
  }
  const bool tree =
      std::count(owners.begin(), owners.end(), 1) == n &&
      std::none_of(system_.elements.begin(), system_.elements.end(), std::mem_fn(&MassElement::has_own_velocities));
  if (!tree) return n <= max_unrolled ? std::optional(factored()) : std::nullopt;
  ExplicitDynamics best = articulated();
  if (n > max_compared) return best;
  ExplicitDynamics other = factored();
  return cycles(other.accelerations) < cycles(best.accelerations) ? other : best;
}

}  // namespace appell::mechanics
