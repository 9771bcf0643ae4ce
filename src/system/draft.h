// Where a result grows until it is whole.
#pragma once

#include <filesystem>

namespace appell::system {

/// A new file or folder, NAME.appell-XXXXXXXX.part, that is removed with this object unless it has been renamed.
/// Its process holds a lock on it, which the system lifts however the process ends. So making a draft can remove those
/// that killed runs left in the same folder, and never one that is in use.
class Draft {
 public:
  enum class Kind { file, folder };

  /// Beside `target`, with these permissions less the umask. If that folder may not be written, it is among the
  /// temporary files, for its owner alone. Throws std::system_error.
  Draft(const std::filesystem::path& target, Kind kind, std::filesystem::perms permissions);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// That of a file is open for writing.
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

void remove_dead_drafts(const std::filesystem::path& folder);

/// Throws `errno` as a std::system_error, unless the call to the system has succeeded.
void require(bool succeeded);

}  // namespace appell::system
