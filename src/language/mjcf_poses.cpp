#include "language/mjcf_poses.h"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace appell::language::mjcf {
namespace {

constexpr double degree = std::numbers::pi / 180;
/// What a few products of rotations may be off by.
constexpr double rounding = 4e-15;

Matrix3d turned(double angle, const Vector3d& axis) { return Eigen::AngleAxisd(angle, axis).toRotationMatrix(); }

/// The least turn that takes z there, and half a turn about x for −z.
Matrix3d z_toward(const Vector3d& z) {
  const Vector3d axis(-z.y(), z.x(), 0);
  return turned(std::atan2(axis.norm(), z.z()), axis.norm() < rounding ? Vector3d(1, 0, 0) : axis.normalized());
}

Matrix3d euler_turns(const Vector3d& values, const Angles& angles) {
  Matrix3d R = Matrix3d::Identity();
  for (int i = 0; i < 3; ++i) {
    const char letter = angles.sequence[i];
    const bool moving = letter >= 'x';
    const Matrix3d turn = turned(values[i] * angles.unit, Vector3d::Unit(letter - (moving ? 'x' : 'X')));
    R = moving ? Matrix3d(R * turn) : Matrix3d(turn * R);
  }
  return R;
}

/// As in MuJoCo, any other form in a default overrides the element's own `quat`.
Matrix3d orientation_of(const Attributes& given, const Angles& angles) {
  std::string form;
  for (const Element& layer : given.layers()) {
    int count = layer.find("quat") ? 1 : 0;
    for (const char* other : {"axisangle", "xyaxes", "zaxis", "euler"}) {
      if (!layer.find(other)) continue;
      form = other;
      if (++count > 1) throw layer.error(title_of(layer) + " has two orientations", "remove one", other);
    }
  }
  if (form == "euler") return euler_turns(vector_in(given, "euler"), angles);
  if (form == "zaxis") return z_toward(direction_of(vector_in(given, "zaxis"), given, "zaxis"));
  if (form == "axisangle") {
    const std::vector<double> v = given.numbers("axisangle", {0, 0, 1, 0});
    return turned(v[3] * angles.unit, direction_of(Vector3d(v.data()), given, "axisangle"));
  }
  if (form.empty()) return quaternion_in(given, "quat");
  const std::vector<double> v = given.numbers("xyaxes", {1, 0, 0, 0, 1, 0});
  const Vector3d x = direction_of(Vector3d(v.data()), given, "xyaxes");
  const Vector3d z = direction_of(x.cross(Vector3d(&v[3])), given, "xyaxes");
  Matrix3d R;
  R << x, z.cross(x), z;
  return R;
}

}  // namespace

Angles::Angles(const Attributes& compiler)
    : unit(compiler.choice("angle", {"degree", "radian"}) == "degree" ? degree : 1),
      sequence(compiler.has("eulerseq") ? compiler.text("eulerseq") : "xyz") {
  if (sequence.size() == 3 && sequence.find_first_not_of("xyzXYZ") == std::string::npos) return;
  throw compiler.error("eulerseq", fmt::format("'{}' is no sequence of axes", sequence),
                       "write three of x, y, z, X, Y and Z");
}

Vector3d vector_in(const Attributes& given, const char* attribute, const Vector3d& otherwise) {
  return Vector3d(given.numbers(attribute, {otherwise.x(), otherwise.y(), otherwise.z()}).data());
}

Vector3d direction_of(const Vector3d& vector, const Attributes& given, const char* attribute) {
  if (std::isfinite(vector.norm()) && vector.norm() > rounding) return vector.normalized();
  throw given.error(attribute, fmt::format("the '{}' of {} gives no direction", attribute, title_of(given.own())),
                    "give it a length other than 0");
}

Matrix3d quaternion_in(const Attributes& given, const char* attribute) {
  const std::vector<double> v = given.numbers(attribute, {1, 0, 0, 0});
  const Eigen::Quaterniond q(v[0], v[1], v[2], v[3]);
  if (std::isfinite(q.norm()) && q.norm() > rounding) return q.normalized().toRotationMatrix();
  throw given.error(attribute, fmt::format("the '{}' of {} is zero", attribute, title_of(given.own())),
                    "no rotation is 1 0 0 0");
}

Placement placement_of(const Attributes& given, const Angles& angles) {
  const Vector3d at = vector_in(given, "pos");
  if (!given.has("fromto")) return {at, orientation_of(given, angles)};
  if (!at.isZero(0)) throw given.error("pos", title_of(given.own()) + " has both 'pos' and 'fromto'", "remove one");
  const std::vector<double> ends = given.numbers("fromto", std::vector<double>(6));
  const Vector3d from(ends.data()), to(&ends[3]);
  return {(from + to) / 2, z_toward(direction_of(from - to, given, "fromto"))};
}

Expr decimal(double x) {
  if (!std::isfinite(x)) throw Error("a number here comes out too large to hold", "check the sizes, and their units");
  const Expr size = algebra::number(algebra::Rational::from_decimal(fmt::format("{:.15g}", std::abs(x))));
  return x < 0 ? -size : size;
}

algebra::Vec3 decimals(const Vector3d& vector) {
  const double noise = rounding * vector.cwiseAbs().maxCoeff();
  const auto entry = [&](int i) { return decimal(std::abs(vector[i]) < noise ? 0 : vector[i]); };
  return {entry(0), entry(1), entry(2)};
}

algebra::Mat3 decimals(const Matrix3d& matrix) {
  const double noise = rounding * matrix.cwiseAbs().maxCoeff();
  algebra::Mat3 entries;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) entries[i][j] = decimal(std::abs(matrix(i, j)) < noise ? 0 : matrix(i, j));
  }
  return entries;
}

Expr exact_angle(double angle) {
  const double whole = std::round(angle / degree);
  return std::abs(angle - whole * degree) <= rounding ? decimal(whole) / 180 * algebra::pi() : decimal(angle);
}

urdf::Pose pose_of(const Placement& placement) {
  // What is left after the turn about z gives the other two, so they make up for that one's error near gimbal lock.
  const Matrix3d& R = placement.R;
  const double yaw = std::hypot(R(0, 0), R(1, 0)) < rounding ? 0 : std::atan2(R(1, 0), R(0, 0));
  const Matrix3d rest = turned(-yaw, Vector3d::UnitZ()) * R;
  const std::array<double, 3> angles = {std::atan2(-rest(1, 2), rest(1, 1)), std::atan2(-rest(2, 0), rest(0, 0)), yaw};
  urdf::Pose pose{decimals(placement.at), {}};
  for (int i = 2; i >= 0; --i) {
    if (const Expr angle = exact_angle(angles[i]); !angle.is_zero())
      pose.rotate.push_back(model::turn_about(algebra::identity()[i], angle));
  }
  return pose;
}

}  // namespace appell::language::mjcf
