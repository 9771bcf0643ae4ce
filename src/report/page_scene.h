// A scene and its motions, packed for the page.
#pragma once

#include <nlohmann/json.hpp>

#include "appell/scene.h"
#include "text/files.h"

namespace appell::report {

std::string base64(std::span<const std::byte> bytes);

template <class Number>
std::string base64(const std::vector<Number>& numbers) {
  return base64(std::as_bytes(std::span(numbers)));
}

/// The shapes' meshes are read from `files`. `left_out` gets a note for what is not drawn.
nlohmann::json scene_json(const Scene& scene, const std::vector<std::vector<Snapshot>>& motions,
                          const text::Files& files, std::vector<std::string>& left_out);
nlohmann::json motion_json(const std::vector<Snapshot>& snapshots);

}  // namespace appell::report
