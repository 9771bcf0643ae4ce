// What the library's joints need to know of the tree of frames, and the statement that marks one in a picture.
#pragma once

#include "language/scope.h"

namespace appell::language {

/// The last frame that carries both.
int common_frame(const model::Model& model, int a, int b);

/// Whether all turns on the way from one frame to the other are about one fixed axis: this one, if it is given.
bool turns_about_one_axis(const model::Model& model, int a, int b, std::optional<Vec3> axis);
/// For such frames, the turn by the sum of the angles, which counts whole turns. Throws for any others.
model::Turn turn_between(const model::Model& model, int a, int b);

/// `glyph(kind = hinge, on = A, against = B, axis = u)`.
void read_glyph(const Statement& statement, Scope& scope, model::Model& model);

}  // namespace appell::language
