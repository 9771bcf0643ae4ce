#include "system/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <tuple>
#include <utility>

namespace appell::system {
namespace {

namespace fs = std::filesystem;

constexpr int most_links = 40;  // as Linux has it
constexpr mode_t usual_mode = 0666;

/// The regular file that a path leads to, there or not. Empty for a device, a pipe, or a descriptor like /dev/stdout.
fs::path file_behind(const std::string& name) {
  std::error_code failed;
  fs::path path = fs::absolute(name, failed);
  for (int hops = 0; hops < most_links; ++hops) {
    if (fs::canonical(path.parent_path(), failed).string().starts_with("/proc/")) return {};
    const fs::file_status status = fs::symlink_status(path, failed);
    if (!fs::is_symlink(status)) return fs::exists(status) && !fs::is_regular_file(status) ? fs::path() : path;
    path = path.parent_path() / fs::read_symlink(path, failed);
  }
  return {};
}

/// Negative if the name is taken.
int create(const fs::path& file) { return ::open(file.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, usual_mode); }

}  // namespace

Output::Output(std::string path, std::optional<fs::perms> permissions)
    : path_(std::move(path)), permissions_(permissions) {
  if (path_.empty()) return;
  if (std::error_code ignored; fs::is_directory(path_, ignored))
    throw Error("cannot write '" + path_ + "': it is a folder", "name a file");
  file_ = file_behind(path_);
  if (::access(path_.c_str(), W_OK) == 0) return;
  if (errno == ENOENT && !file_.empty() && ::access(file_.parent_path().c_str(), W_OK) == 0) return;
  throw Error("cannot write '" + path_ + "': " + std::strerror(errno),
              "check that its folder exists and may be written");
}

Output::~Output() {
  if (descriptor_ >= 0 && !path_.empty() && !draft_) ::close(descriptor_);
  if (is_own_draft_) ::unlink(file_.c_str());
}

bool Output::replaces_content() const {
  std::error_code missing;
  return !is_own_draft_ && fs::file_size(file_, missing) > 0 && !missing;
}

void Output::open() {
  if (file_.empty()) {
    descriptor_ = path_.empty() ? STDOUT_FILENO : ::open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_APPEND);
    return require(descriptor_ >= 0);
  }
  if (!permissions_ && fs::exists(file_)) permissions_ = fs::status(file_).permissions() & fs::perms::all;
  const fs::perms at_first = permissions_ ? fs::perms::owner_read | fs::perms::owner_write : fs::perms{usual_mode};
  descriptor_ = draft_.emplace(file_, Draft::Kind::file, at_first).descriptor();
  if (std::error_code ignored; permissions_ && draft_->path().parent_path() == file_.parent_path())
    fs::permissions(draft_->path(), *permissions_, ignored);
}

void Output::stage(std::string_view bytes) {
  writing(path_, [&] {
    if (descriptor_ < 0) open();
    while (!bytes.empty()) {
      const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
      require(count >= 0 || errno == EINTR);
      if (count > 0) bytes.remove_prefix(count);
    }
  });
}

void Output::append(std::string_view lines) {
  if (descriptor_ < 0 && !file_.empty() && !permissions_) {
    descriptor_ = create(file_);
    is_own_draft_ = descriptor_ >= 0;
    if (is_own_draft_) remove_dead_drafts(file_.parent_path());
  }
  stage(lines);
}

void Output::flush() {
  if (!draft_ && !is_own_draft_) return;
  writing(path_, [&] {
    if (replaces_content()) require(::fdatasync(descriptor_) == 0 || errno == EINVAL);
    require(::close(::dup(descriptor_)) == 0);  // closing the draft itself would lift its lock
  });
}

/// For a file that cannot be replaced, such as one that is mounted. Its room is claimed before a byte of it changes.
void Output::copy_draft() const {
  const auto size = static_cast<off_t>(fs::file_size(draft_->path())),
             old_size = static_cast<off_t>(fs::file_size(file_));
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(file_.c_str(), "r+e"), &std::fclose);
  require(file != nullptr);
  const int target = ::fileno(file.get());
  if (const int cause = size > 0 ? ::posix_fallocate(target, 0, size) : 0; cause != 0) {
    std::ignore = ::ftruncate(target, old_size);
    throw std::system_error(cause, std::generic_category());
  }
  constexpr std::size_t block_bytes = 1 << 20;
  std::vector<char> block(block_bytes);
  for (off_t copied = 0; copied < size;) {
    const ssize_t count = ::pread(descriptor_, block.data(), block.size(), copied);
    const ssize_t written = count > 0 ? ::write(target, block.data(), count) : count;
    require(written > 0);
    copied += written;
  }
  require(::ftruncate(target, size) == 0);
}

void Output::commit() {
  flush();
  is_own_draft_ = false;
  if (!draft_) return;
  writing(path_, [&] {
    std::error_code failure;
    fs::rename(draft_->path(), file_, failure);
    if (failure && !fs::exists(file_)) throw std::system_error(failure);
    if (failure) copy_draft();
  });
}

std::string Output::commit_beside(const std::string& suffix) {
  stage({});
  flush();
  if (!draft_) return path_;
  return writing(path_, [&] {
    for (int attempt = 1;; ++attempt) {
      const fs::path free = draft_->path().parent_path() / name_beside(file_.filename(), suffix, attempt);
      const int claim = create(free);
      require(claim >= 0 || errno == EEXIST);
      if (claim < 0) continue;
      ::close(claim);
      fs::rename(draft_->path(), free);
      return (fs::path(path_).is_absolute() ? free : fs::proximate(free)).string();
    }
  });
}

fs::path name_beside(const fs::path& file, const std::string& suffix, int attempt) {
  const std::string number = attempt > 1 ? std::to_string(attempt) : "";
  return file.parent_path() / (file.stem().string() + "." + suffix + number + file.extension().string());
}

}  // namespace appell::system
