#include "mechanics/steady.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

/// U r = α × r + ω × (ω × r). One U serves a segment's own mass and the origins of all its children.
Mat3 acceleration_tensor(const Vec3& w, const Vec3& alpha) {
  Mat3 U = outer(w, w) + skew(alpha);
  for (int k = 0; k < 3; ++k) {
    const int i = (k + 1) % 3, j = (k + 2) % 3;
    U[k][k] = -(w[i] * w[i] + w[j] * w[j]);
  }
  return U;
}

/// sum + m v, term by term.
Vec3 plus_product(Vec3 sum, const Mat3& m, const Vec3& v) {
  for (int j = 0; j < 3; ++j) sum = sum + v[j] * column(m, j);
  return sum;
}

}  // namespace

SteadyMotion SteadyMotion::of_child(const Segment& child, const Spatial& drift) const {
  SteadyMotion m = *this;
  for (const Placement& step : child.steps) {
    if (!is_zero(step.p_PF)) m.a = plus_product(m.a, acceleration_tensor(m.w, m.alpha), step.p_PF);
    const Mat3 R_FP = transpose(step.R_PF);
    m = {R_FP * m.w, R_FP * m.alpha, R_FP * m.a};
  }
  return {m.w + child.relative.angular, plus_product(m.alpha + drift.angular, skew(m.w), child.relative.angular),
          plus_product(m.a + drift.linear, skew(m.w), Expr(2) * child.relative.linear)};
}

Spatial SteadyMotion::resistance(const RigidInertia& rigid_inertia, Spatial sum) const {
  const Mat3 U = acceleration_tensor(w, alpha), &I = rigid_inertia.rotational;
  sum.linear = plus_product(sum.linear + rigid_inertia.mass * a, U, rigid_inertia.moment);
  sum.angular = plus_product(sum.angular, skew(rigid_inertia.moment), a);
  // I α + ω × I ω, in what U has already computed.
  for (int k = 0; k < 3; ++k) {
    const int i = (k + 1) % 3, j = (k + 2) % 3;
    sum.angular[k] = sum.angular[k] + I[k][k] * alpha[k] + (I[j][j] - I[i][i]) * (w[i] * w[j]) - I[k][i] * U[j][k] +
                     I[k][j] * U[i][k] + I[i][j] * (w[i] * w[i] - w[j] * w[j]);
  }
  return sum;
}

Exprs SteadyMotion::resistance(const MassElement& element) const {
  const auto [v, spin] = spatial(element.w);
  const Vec3 v_rate = a - cross(spin, v);
  Exprs rates(v_rate.begin(), v_rate.end());
  append(rates, alpha);
  rates.resize(element.w.size());
  return element.resistance(rates);
}

}  // namespace appell::mechanics
