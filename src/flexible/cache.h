// Reductions kept on disk, by a digest of all that goes into them. The cache only ever saves time: a file that is
// damaged counts as missing, and one that cannot be written is skipped. Only its owner may read it.
#pragma once

#include <filesystem>

#include "flexible/solid.h"

namespace appell::flexible {

/// 32 hexadecimal digits.
std::string cache_key(const Mesh& mesh, const SolidTask& task);

/// What a file of the cache holds after its checksum; nothing if the bytes are no reduction.
std::optional<ReducedSolid> decode_reduction(std::string_view bytes);

struct Cache {
  /// In $XDG_CACHE_HOME/appell, or else ~/.cache/appell.
  static std::optional<Cache> of_user();

  [[nodiscard]] std::optional<ReducedSolid> load(const std::string& key) const;
  /// Then removes the files that have lain unused the longest, until the rest are within the limits.
  void store(const std::string& key, const ReducedSolid& solid) const;

  std::filesystem::path folder;
  std::uintmax_t max_bytes = std::uintmax_t{2} << 30;
  int max_files = 500;
};

}  // namespace appell::flexible
