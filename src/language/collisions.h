// Where two shapes may touch: their gaps and slips, as formulas in the members of their frames.
#pragma once

#include "language/members.h"

namespace appell::language {

/// For a contact that names this frame. One with no hull and no inertia is a point.
std::vector<model::Shape> hulls_of(int frame, const model::Contact& contact, model::Model& model);

/// Gives the contact a point for each place at which these hulls of one frame may touch those of another, or its plane.
void add_touching_points(model::Contact& contact, int on, const std::vector<model::Shape>& hulls, int against,
                         Members& members, model::Model& model);

/// Whether a contact can take this hull against a plane.
bool meets_plane(const model::Shape& hull);

}  // namespace appell::language
