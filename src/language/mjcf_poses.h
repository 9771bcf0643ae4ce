// The poses of an MJCF file, which are worked out in floating point, and the exact numbers that they end as.
#pragma once

#include <Eigen/Core>

#include "language/mjcf_document.h"
#include "language/urdf.h"

namespace appell::language::mjcf {

using algebra::Expr;
using Eigen::Matrix3d;
using Eigen::Vector3d;

/// Where one frame lies in another.
struct Placement {
  Vector3d at = Vector3d::Zero();
  Matrix3d R = Matrix3d::Identity();

  [[nodiscard]] Vector3d point(const Vector3d& local) const { return at + R * local; }
  [[nodiscard]] Vector3d local(const Vector3d& point) const { return R.transpose() * (point - at); }
  [[nodiscard]] Placement operator*(const Placement& inner) const { return {point(inner.at), R * inner.R}; }
};

/// How the <compiler> says that angles are written.
struct Angles {
  explicit Angles(const Attributes& compiler);

  double unit;           ///< in radians
  std::string sequence;  ///< of Euler's angles: a small letter is a moving axis, and a capital a fixed one
};

Vector3d vector_in(const Attributes& given, const char* attribute, const Vector3d& otherwise = Vector3d::Zero());
/// At unit length. The attribute is where it came from.
Vector3d direction_of(const Vector3d& vector, const Attributes& given, const char* attribute);
Matrix3d quaternion_in(const Attributes& given, const char* attribute);
/// From `pos` and any form of orientation, or from `fromto`.
Placement placement_of(const Attributes& given, const Angles& angles);

/// To 15 digits, which drops the rounding of a few steps.
Expr decimal(double x);
/// An entry that is mere rounding beside the others is 0.
algebra::Vec3 decimals(const Vector3d& vector);
algebra::Mat3 decimals(const Matrix3d& matrix);
/// In radians. Whole degrees are exact.
Expr exact_angle(double angle);
/// As turns about z, y and x.
urdf::Pose pose_of(const Placement& placement);

}  // namespace appell::language::mjcf
