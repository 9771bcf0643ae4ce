// From polynomials with numbers for coefficients to the expressions of a model.
#pragma once

#include "flexible/split.h"
#include "model/flexible.h"
#include "model/rotation.h"

namespace appell::flexible {

using algebra::Expr;
using algebra::Exprs;
using algebra::Vec3;

/// Where a section or a face is in its body's frame, and the rotation vector by which it has turned.
struct Placement {
  Vec3 position, turn;
};

/// The polynomials' variables are the coordinates η, each in a unit of its own.
class Expansion {
 public:
  Expansion(Exprs eta, Exprs units);

  /// A value is written through its slopes, so that the two share their work.
  [[nodiscard]] Expr operator()(const Quadratic& polynomial) const;
  [[nodiscard]] Vec3 operator()(const Quadratic3& vector) const;
  /// Its terms of first degree.
  [[nodiscard]] Vec3 first_order(const Quadratic3& vector) const;

  /// The numbers are for a body of unit size, whose mass is `mass` times theirs.
  [[nodiscard]] model::Flexible body(const Split& numbers, Expr mass, Expr size) const;
  void add_remainder(model::Flexible& body, const Remainder& inertia, Expr weight) const;

 private:
  [[nodiscard]] Expr slope(const Quadratic& polynomial, int k) const;

  Exprs eta_, units_, variables_;
};

/// A rotation that is right to second order in the rotation vector: the turn itself about a coordinate axis, and else
/// Cayley's, which is free of 0/0.
model::Rotation rotation_by(const Vec3& turn, const std::function<Expr(Expr)>& rate);

}  // namespace appell::flexible
