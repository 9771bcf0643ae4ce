// A body that deforms a little, reduced to a few coordinates η. A beam and a solid both end as one.
//
// Its frame floats with its root, and a material point X lies at r = X + Φη + ½Ψ(η, η). The part of r that is affine in
// X moves as up to four weighted points p, the centre of mass first; the remainder is kept to first order in η. With v
// and ω those of the frame, all in the frame's axes, and v for the centre alone,
//   T = ½ Σ weight |v + ω × p + p'|² + ½ ω·Jω + ω·Σ H_k η_k' + ½ η'·Mη'
// That is right to second order in η, and a sum of squares. Cut off at second order it would be neither simpler nor
// definite: with a hinge at the root, the modes all but repeat the rigid turn, and what is left of its inertia goes
// negative at a deflection of 2% of a beam's length.
#pragma once

#include <functional>
#include <memory>

#include "algebra/vectors.h"

namespace appell::model {

struct Fields;

struct Flexible {
  struct Point {
    algebra::Expr weight;
    algebra::Vec3 position;
    std::vector<algebra::Vec3> slopes;  ///< ∂p/∂η_k
  };
  struct Mode {
    algebra::Expr eta;
    algebra::Mat3 inertia_slope;  ///< ∂J/∂η
    algebra::Vec3 coupling;       ///< H
    algebra::Exprs masses;        ///< its row of M
    algebra::Expr stiffness = 0;
  };
  /// Shapes that the reduction left out, by their static response u to loads of given patterns and of the sizes x. For
  /// a body of unit size, density and stiffness, uᵀKu = xᵀ compliance x and uᵀMu = xᵀ inertia x; both are by rows.
  struct Omitted {
    /// In a vibration of frequency ω, a pattern's size is its motion times (scale ω² time_squared + preload).
    struct Pattern {
      int motion = 0;  ///< which of (v, ω, η')
      algebra::Expr scale = 1;
      algebra::Expr preload = 0;  ///< from tension or spin; it may read accelerations
    };

    std::vector<Pattern> patterns;
    algebra::Expr mass, time_squared;  ///< the units of the numbers
    std::vector<double> compliance, inertia;
  };

  int frame = 0;
  /// A rod of elements may bend far, and rigid bodies carry its mass. So it has only its centre of mass among the
  /// points, its whole inertia about that for J, and of each mode the coordinate and the stiffness.
  bool is_rod = false;
  std::vector<Point> points;
  algebra::Mat3 inertia;  ///< J
  std::vector<Mode> modes;
  std::vector<Omitted> omitted;

  /// Of a beam: where its axis is, in its frame, at a share of its length.
  std::function<algebra::Vec3(double)> axis;

  /// Of a solid: its displacement is the sum of the fields times these amplitudes, and its stress that times `young`.
  /// The amplitudes read accelerations.
  std::shared_ptr<const Fields> fields;
  algebra::Exprs amplitudes;
  algebra::Expr young;
  /// Symbols for the six stresses of each field at the node that is now most stressed, in the order of
  /// `Fields::stresses`. So `max_stress` is an expression of a size that does not grow with the mesh.
  algebra::Exprs peak;
};

}  // namespace appell::model
