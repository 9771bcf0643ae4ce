// A skeleton's motion while every velocity is steady, and the forces that this motion takes.
//
// Accelerations here are those of points, not spatial ones, so no linear velocity is ever computed.
#pragma once

#include "mechanics/skeleton.h"

namespace appell::mechanics {

struct SteadyMotion {
  Vec3 w, alpha, a;  ///< angular velocity, angular acceleration and the origin's acceleration, in the segment's axes

  /// The motion of a child. `drift` is the rate of its relative velocity.
  [[nodiscard]] SteadyMotion of_child(const Segment& child, const Spatial& drift) const;
  /// sum + what a rigid body resists this motion with.
  [[nodiscard]] Spatial resistance(const RigidInertia& rigid_inertia, Spatial sum) const;
  /// What an element resists with, on its frame and then on each velocity of its own.
  [[nodiscard]] Exprs resistance(const MassElement& element) const;
};

}  // namespace appell::mechanics
