#include "mechanics/spatial.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

/// sum + a × b, term by term.
Vec3 plus_cross(Vec3 sum, const Vec3& a, const Vec3& b) {
  for (int k = 0; k < 3; ++k) {
    const int i = (k + 1) % 3, j = (k + 2) % 3;
    sum[k] = sum[k] + a[i] * b[j] - a[j] * b[i];
  }
  return sum;
}

/// Takes the lower triangle from the upper, so that it is never computed.
Mat3 symmetric(Mat3 m) {
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < i; ++j) m[i][j] = m[j][i];
  }
  return m;
}

/// R m Rᵀ for a turn about the axis k. In the plane of the turn the trace and the skew part stay, and the rest turns
/// by the double angle: 9 operations for a symmetric block and 12 for another, where two products take 18 and 24.
Mat3 turned(const Mat3& R, int k, const Mat3& m) {
  const int i = (k + 1) % 3, j = (k + 2) % 3;
  const Expr c = R[i][i], s = R[j][i], ss = s * s, sc = s * c, gap = m[i][i] - m[j][j];
  Mat3 result = m;
  result[i][k] = c * m[i][k] - s * m[j][k];
  result[j][k] = s * m[i][k] + c * m[j][k];
  result[k][i] = c * m[k][i] - s * m[k][j];
  result[k][j] = s * m[k][i] + c * m[k][j];
  Expr shift;
  if (m[i][j] == m[j][i]) {
    shift = ss * gap + (2 * sc) * m[i][j];
    result[i][j] = result[j][i] = sc * gap + (c * c - ss) * m[i][j];
  } else {
    const Expr sum = m[i][j] + m[j][i], shear = sc * gap - ss * sum;
    shift = ss * gap + sc * sum;
    result[i][j] += shear;
    result[j][i] += shear;
  }
  result[i][i] -= shift;
  result[j][j] += shift;
  // What a hinge has left of an inertia lies along one axis, and 1 − s² would lose its digits near gimbal lock.
  if (m[i][j].is_zero() && m[j][i].is_zero()) {
    if (m[j][j].is_zero()) result[i][i] = c * c * m[i][i];
    if (m[i][i].is_zero()) result[j][j] = c * c * m[j][j];
  }
  return result;
}

/// R m Rᵀ. A rigid body's mass is isotropic and stays, and its coupling is skew and turns as a vector.
Mat3 rotated(const Mat3& R, const Mat3& m) {
  if (m == diagonal({m[0][0], m[0][0], m[0][0]})) return m;
  if (const Vec3 h{m[2][1], m[0][2], m[1][0]}; m == skew(h)) return skew(R * h);
  for (int k = 0; k < 3; ++k) {
    const int i = (k + 1) % 3, j = (k + 2) % 3;
    const bool about_axis = R[k] == identity()[k] && R[i][i] == R[j][j] && R[i][j] == -R[j][i];
    if (about_axis && !R[i][i].is_zero() && !R[j][i].is_zero()) return turned(R, k, m);
  }
  const Mat3 result = R * m * transpose(R);
  return m == transpose(m) ? symmetric(result) : result;
}

}  // namespace

Spatial operator+(const Spatial& a, const Spatial& b) { return {a.linear + b.linear, a.angular + b.angular}; }

Spatial operator*(Expr k, const Spatial& a) { return {k * a.linear, k * a.angular}; }

Expr power(const Spatial& motion, const Spatial& force, Expr sum) {
  for (int i = 0; i < 3; ++i) sum += motion.linear[i] * force.linear[i];
  for (int i = 0; i < 3; ++i) sum += motion.angular[i] * force.angular[i];
  return sum;
}

Spatial spatial(const Exprs& entries) {
  return {{entries[0], entries[1], entries[2]}, {entries[3], entries[4], entries[5]}};
}

Inertia Inertia::of(const ExprMatrix& M) {
  Inertia result;
  for (int i = 0; i < 3; ++i) {
    result.mass[i] = spatial(M[i]).linear;
    result.coupling[i] = spatial(M[i]).angular;
    result.rotational[i] = spatial(M[i + 3]).angular;
  }
  result.rotational = symmetric(result.rotational);
  return result;
}

Spatial Inertia::operator*(const Spatial& motion) const {
  return {mass * motion.linear + coupling * motion.angular,
          transpose(coupling) * motion.linear + rotational * motion.angular};
}

Inertia Inertia::operator+(const Inertia& other) const {
  return {mass + other.mass, coupling + other.coupling, rotational + other.rotational};
}

void Inertia::subtract(const Spatial& a, const Spatial& b) {
  for (int i = 0; i < 3; ++i) {
    coupling[i] = coupling[i] - a.linear[i] * b.angular;
    for (int j = i; j < 3; ++j) {
      mass[j][i] = mass[i][j] -= a.linear[i] * b.linear[j];
      rotational[j][i] = rotational[i][j] -= a.angular[i] * b.angular[j];
    }
  }
}

Spatial Placement::inherit(const Spatial& motion) const {
  const Mat3 R_FP = transpose(R_PF);
  return {R_FP * plus_cross(motion.linear, motion.angular, p_PF), R_FP * motion.angular};
}

Spatial Placement::hand_down(const Spatial& force) const {
  const Vec3 linear = R_PF * force.linear;
  return {linear, plus_cross(R_PF * force.angular, p_PF, linear)};
}

Inertia Placement::hand_down(const Inertia& inertia) const {
  Inertia I = inertia;
  if (R_PF != identity()) I = {rotated(R_PF, I.mass), rotated(R_PF, I.coupling), rotated(R_PF, I.rotational)};
  // One axis at a time, so that the distance factors out.
  for (int k = 0; k < 3; ++k) {
    if (p_PF[k].is_zero()) continue;
    const Mat3 E = skew(identity()[k]), shifted = I.coupling - p_PF[k] * (I.mass * E);
    const Mat3 change = symmetric(E * shifted - transpose(I.coupling) * E);
    I.rotational = I.rotational + p_PF[k] * change;
    I.coupling = shifted;
  }
  return I;
}

std::vector<Column> columns_of(const Spatial& relative, const std::map<Expr, int>& index) {
  Exprs entries(relative.linear.begin(), relative.linear.end());
  append(entries, relative.angular);
  std::vector<Column> columns;
  for (const Expr v : symbols_of(entries, tiers(Tier::velocity)))
    columns.push_back({index.at(v), spatial(each(Derivative(v), entries))});
  return columns;
}

}  // namespace appell::mechanics
