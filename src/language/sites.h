// Where a model's loads meet its frames.
#pragma once

#include <set>

#include "language/members.h"

namespace appell::language {

/// What passes on a force: the frames that carry a mass, a load or a constraint, or on which such a frame rides. A
/// frame that is only read, as by an output or a sensor, does not.
struct Loaded {
  explicit Loaded(const model::Model& model);

  std::vector<bool> frames;
  std::set<int> deferred;  ///< those of `Model::deferred` on which a load does work
};

/// The frames whose members these expressions read.
std::set<int> frames_read(std::span<const Expr> values);

/// Whether the frame is fixed in the world.
bool stands_still(const model::Model& model, int frame);

/// Where a point of the world lies in a frame while no body is deformed, in parameters and time; nothing if that
/// depends on more. `at_rest` gives the deferred symbols that are not 0 then.
std::optional<Vec3> undeformed_place(const model::Model& model, Members& members, int frame, const Vec3& point,
                                     const std::map<Expr, Expr>& at_rest);

}  // namespace appell::language
