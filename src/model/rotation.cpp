#include "model/rotation.h"

#include "algebra/traverse.h"

namespace appell::model {

using namespace algebra;

Turn turn_about(const Vec3& unit_axis, Expr angle) {
  const Mat3 along = outer(unit_axis, unit_axis);
  const Mat3 R = along + cos(angle) * (identity() - along) + sin(angle) * skew(unit_axis);
  return {Turn::Kind::about_axis, R, unit_axis, angle, {}};
}

Turn known_turn(const Mat3& R, const Vec3& spin) { return {Turn::Kind::known, R, {}, {}, spin}; }

Turn matrix_turn(const Mat3& R) { return {Turn::Kind::matrix, R, {}, {}, {}}; }

Mat3 euler_matrix(const std::array<Expr, 4>& q) {
  const Vec3 v{q[1], q[2], q[3]};
  return identity() + Expr(2) * (q[0] * skew(v) + skew(v) * skew(v));
}

std::array<Expr, 4> euler_rates(const std::array<Expr, 4>& q, const Vec3& w) {
  const Vec3 v{q[1], q[2], q[3]}, rate = (q[0] * w + cross(v, w)) / 2;
  return {-dot(v, w) / 2, rate[0], rate[1], rate[2]};
}

std::array<Expr, 4> euler_parameters(const Rotation& rotation) {
  Expr scalar = 1;
  Vec3 vector;
  for (const Turn& turn : rotation) {
    const Mat3& R = turn.R;
    const bool has_axis = turn.kind == Turn::Kind::about_axis;
    const Expr s = has_axis ? cos(turn.angle / 2) : sqrt(1 + R[0][0] + R[1][1] + R[2][2]) / 2;
    const Vec3 v = has_axis ? sin(turn.angle / 2) * turn.axis
                            : Vec3{R[2][1] - R[1][2], R[0][2] - R[2][0], R[1][0] - R[0][1]} / (4 * s);
    std::tie(scalar, vector) = std::pair(scalar * s - dot(vector, v), scalar * v + s * vector + cross(vector, v));
  }
  return {scalar, vector[0], vector[1], vector[2]};
}

Rotation compose(Rotation first, const Rotation& then) {
  for (const Turn& turn : then) {
    if (!first.empty() && turn.kind == Turn::Kind::about_axis && first.back().axis == turn.axis) {
      first.back() = turn_about(turn.axis, first.back().angle + turn.angle);
    } else {
      first.push_back(turn);
    }
  }
  return first;
}

Rotation inverse(const Rotation& rotation) {
  Rotation result;
  for (auto turn = rotation.rbegin(); turn != rotation.rend(); ++turn) {
    result.push_back({turn->kind, transpose(turn->R), turn->axis, -turn->angle, -(turn->R * turn->spin)});
  }
  return result;
}

Mat3 matrix_of(const Rotation& rotation) {
  Mat3 R = identity();
  for (const Turn& turn : rotation) R = R * turn.R;
  return R;
}

Vec3 spin_of(const Turn& turn, const std::function<Expr(Expr)>& rate) {
  if (turn.kind == Turn::Kind::known) return turn.spin;
  if (turn.kind == Turn::Kind::about_axis) {
    const Vec3 drift = each(rate, turn.axis);
    return rate(turn.angle) * turn.axis + sin(turn.angle) * drift - (1 - cos(turn.angle)) * cross(turn.axis, drift);
  }
  const Mat3 axes = transpose(turn.R), rates = each(rate, axes);
  return {dot(axes[2], rates[1]), dot(axes[0], rates[2]), dot(axes[1], rates[0])};
}

}  // namespace appell::model
