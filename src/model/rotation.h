// A rotation kept as its factors, so that an angular velocity need not come from differentiating nine entries.
#pragma once

#include <functional>

#include "algebra/vectors.h"

namespace appell::model {

using algebra::Expr;
using algebra::Mat3;
using algebra::Vec3;

struct Turn {
  enum class Kind {
    about_axis,
    known,   ///< an attitude or a frame's axes, whose angular velocity has a name
    matrix,  ///< spelled out, and not yet known to be a rotation
  };

  Kind kind = Kind::matrix;
  Mat3 R;
  Vec3 axis;  ///< of unit length
  Expr angle;
  Vec3 spin;  ///< of a known turn, the angular velocity in the turned axes
};

/// The product of its turns, in order.
using Rotation = std::vector<Turn>;

Turn turn_about(const Vec3& unit_axis, Expr angle);
Turn known_turn(const Mat3& R, const Vec3& spin);
Turn matrix_turn(const Mat3& R);
/// The rotation matrix of Euler parameters, the scalar part first.
Mat3 euler_matrix(const std::array<Expr, 4>& q);
/// Those of a rotation, up to their sign. For a turn that is spelled out they fail at half a turn.
std::array<Expr, 4> euler_parameters(const Rotation& rotation);
/// The rates of Euler parameters under an angular velocity in the turned axes: q' = ½ q ∘ (0, w).
std::array<Expr, 4> euler_rates(const std::array<Expr, 4>& q, const Vec3& w);

/// Merges neighbouring turns about one axis.
Rotation compose(Rotation first, const Rotation& then);
Rotation inverse(const Rotation& rotation);
Mat3 matrix_of(const Rotation& rotation);
/// The angular velocity in the turned axes, given the time derivative.
Vec3 spin_of(const Turn& turn, const std::function<Expr(Expr)>& rate);

}  // namespace appell::model
