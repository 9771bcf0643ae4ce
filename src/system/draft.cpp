#include "system/draft.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>

namespace appell::system {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_stem = 200;  // a name may have 255 bytes
constexpr int to_lock = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

}  // namespace

void remove_dead_drafts(const fs::path& folder) {
  std::error_code failure, ignored;
  for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end; entry.increment(failure)) {
    if (::fnmatch("*.appell-????????.part", entry->path().filename().c_str(), 0) != 0) continue;
    const int descriptor = ::open(entry->path().c_str(), to_lock);
    if (descriptor < 0) continue;
    if (::flock(descriptor, LOCK_SH | LOCK_NB) == 0) fs::remove_all(entry->path(), ignored);
    ::close(descriptor);
  }
}

Draft::Draft(const fs::path& target, Kind kind, fs::perms permissions) {
  fs::path folder = fs::absolute(target).parent_path();
  if (::access(folder.c_str(), W_OK) != 0) {
    folder = fs::temp_directory_path();
    permissions &= fs::perms::owner_all;
  }
  remove_dead_drafts(folder);
  const auto mode = static_cast<mode_t>(permissions);
  // Another run may take the new draft for a dead one before it is locked. Then it is made again.
  do {
    if (descriptor_ >= 0) ::close(descriptor_);
    path_ = folder / fmt::format("{}.appell-{:08x}.part", target.filename().string().substr(0, longest_stem),
                                 std::random_device()());
    if (kind == Kind::folder) require(::mkdir(path_.c_str(), mode) == 0);
    descriptor_ = ::open(path_.c_str(), kind == Kind::folder ? to_lock : O_RDWR | O_CLOEXEC | O_CREAT | O_EXCL, mode);
    require(descriptor_ >= 0 || (kind == Kind::folder && errno == ENOENT));
    ::flock(descriptor_, LOCK_EX);
  } while (!fs::exists(path_));
}

Draft::~Draft() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  ::close(descriptor_);
}

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

}  // namespace appell::system
