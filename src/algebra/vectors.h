// Vectors and 3×3 matrices of expressions.
#pragma once

#include "algebra/expr.h"

namespace appell::algebra {

using Vec3 = std::array<Expr, 3>;
using Mat3 = std::array<Vec3, 3>;  ///< by rows

inline Vec3 operator-(const Vec3& a) { return {-a[0], -a[1], -a[2]}; }
inline Vec3 operator+(const Vec3& a, const Vec3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Vec3 operator-(const Vec3& a, const Vec3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Vec3 operator*(Expr k, const Vec3& a) { return {k * a[0], k * a[1], k * a[2]}; }
inline Vec3 operator/(const Vec3& a, Expr k) { return {a[0] / k, a[1] / k, a[2] / k}; }
inline Expr dot(const Vec3& a, const Vec3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
inline Expr norm(const Vec3& a) { return make(Op::norm, {dot(a, a)}); }
inline bool is_zero(const Vec3& a) { return a == Vec3{}; }

inline Mat3 operator+(const Mat3& a, const Mat3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Mat3 operator-(const Mat3& a, const Mat3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Mat3 operator*(Expr k, const Mat3& a) { return {k * a[0], k * a[1], k * a[2]}; }
inline Vec3 operator*(const Mat3& a, const Vec3& v) { return {dot(a[0], v), dot(a[1], v), dot(a[2], v)}; }
inline Vec3 column(const Mat3& a, int j) { return {a[0][j], a[1][j], a[2][j]}; }
inline Mat3 transpose(const Mat3& a) { return {column(a, 0), column(a, 1), column(a, 2)}; }
inline Mat3 operator*(const Mat3& a, const Mat3& b) {
  const Mat3 columns = transpose(b);
  return {columns * a[0], columns * a[1], columns * a[2]};
}
inline Mat3 diagonal(const Vec3& d) { return {Vec3{d[0], 0, 0}, Vec3{0, d[1], 0}, Vec3{0, 0, d[2]}}; }
inline Mat3 identity() { return diagonal({1, 1, 1}); }
inline Mat3 outer(const Vec3& a, const Vec3& b) { return {a[0] * b, a[1] * b, a[2] * b}; }
/// skew(a) * b is a × b.
inline Mat3 skew(const Vec3& a) { return {Vec3{0, -a[2], a[1]}, Vec3{a[2], 0, -a[0]}, Vec3{-a[1], a[0], 0}}; }

}  // namespace appell::algebra
