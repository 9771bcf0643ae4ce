#pragma once

#include <filesystem>

#include "appell/scene.h"
#include "system/draft.h"

namespace appell::cli {

/// NAME.pvd, and the folder NAME_vtu with a file for each row and part. They grow in a draft folder, so an earlier set
/// stays whole until `finish`, and is never mixed with this one.
class Collection {
 public:
  /// Throws if the folder could not be written.
  explicit Collection(const std::string& path);

  /// Throws if the scene has nothing for it to show, or if a file that Appell did not write is in the way.
  void start(const Scene& scene);
  void add(const Snapshot& snapshot);
  /// Puts the whole rows so far in the place of the earlier set, if there are any.
  void finish() const;
  /// Gives them a new name beside the earlier set instead. Returns it, or an empty one if there are no rows.
  [[nodiscard]] std::string finish_beside() const;

 private:
  void move_to(const std::filesystem::path& list) const;

  std::filesystem::path path_;
  std::optional<system::Draft> draft_;
  Scene scene_;
  std::vector<std::string> parts_;  // the names of the solids, then those of the curves
  std::vector<VtuEntry> entries_;   // with the files' bare names
};

}  // namespace appell::cli
