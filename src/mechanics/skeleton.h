// The frame tree, redrawn so that dynamics on it takes the fewest operations. The equations of motion stay the same.
//
// Welded frames merge. A hinge turns about its own z, with x along the common normal to the next hinge (Denavit and
// Hartenberg's frames). What part of a body's inertia its joint cannot move goes to its parent (base parameters).
#pragma once

#include "mechanics/spatial.h"
#include "mechanics/system.h"

namespace appell::mechanics {

/// Rigid mass, about a frame's origin. After regrouping it need not be that of any real body.
struct RigidInertia {
  Expr mass;
  Vec3 moment;
  Mat3 rotational;
};

/// What moves as one. The first segment is the world, and a parent comes before its children.
struct Segment {
  int parent = 0;
  std::vector<Placement> steps;  ///< from the parent, each a shift or a turn; only the last may move
  Spatial relative;              ///< the velocity that the last step gives, in the segment's axes
  RigidInertia rigid_inertia;
  const MassElement* element = nullptr;  ///< one with velocities of its own, whose frame this is
  /// The mass of the segment and all beyond it, and a bound on the trace of their inertia about its origin.
  Expr carried_mass, carried_inertia;
  /// It turns within two massless rings, as by Euler's angles. Near gimbal lock, the outer ring's pivot is then tiny.
  /// It keeps its digits only if no part of this inertia is handed down that must be taken away again.
  bool in_gimbal = false;
};

std::vector<Segment> skeleton_of(System& system);

}  // namespace appell::mechanics
