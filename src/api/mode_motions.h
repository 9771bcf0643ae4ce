#pragma once

#include "appell/appell.h"
#include "appell/scene.h"

namespace appell {

/// The scene, and each of the first modes in two units of time: large enough to see, and on the constraints. A mode
/// that swings makes one even cycle, and any other grows or dies away.
/// `modes` are those that `linearize` gives for these options.
std::pair<Scene, std::vector<std::vector<Snapshot>>> mode_motions(Model::Data& data, const LinearizeOptions& options,
                                                                  const std::vector<Mode>& modes);

}  // namespace appell
