// Writing a file whole, or not at all.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "appell/error.h"
#include "system/draft.h"

namespace appell::system {

/// The result could not be written, so none of it is kept.
class WriteError : public Error {
 public:
  /// An empty path is standard output.
  WriteError(const std::string& path, std::error_code code)
      : Error("cannot write " + (path.empty() ? "the output" : "'" + path + "'") + ": " + code.message(),
              "free some space, or write elsewhere", Kind::computation),
        code(code) {}

  std::error_code code;
};

/// Does what writes to this path, and gives a failure of the system as a WriteError.
template <class Action>
auto writing(const std::string& path, Action action) {
  try {
    return action();
  } catch (const std::system_error& error) {
    throw WriteError(path, error.code());
  }
}

/// Standard output, a device, or a file. A file gets all of the result or stays as it was: the result grows in a
/// draft, which `commit` puts in its place and the destructor otherwise removes.
class Output {
 public:
  /// An empty path is standard output. Without `permissions`, a file has those of the one that it replaces, or else the
  /// usual ones. Throws if the file could not be written.
  explicit Output(std::string path, std::optional<std::filesystem::perms> permissions = std::nullopt);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  /// Whether `commit` would replace a file that has something in it.
  [[nodiscard]] bool replaces_content() const;

  /// Adds to the draft.
  void stage(std::string_view bytes);
  /// The same; but a new file is its own draft, so that its rows can be watched as they come.
  void append(std::string_view lines);
  /// Throws if what is staged has found no room, which some file systems tell late. Files that belong together are all
  /// flushed before any is committed.
  void flush();
  void commit();
  /// Leaves the file as it is, and puts the draft under the first free `name_beside` it. Returns that path.
  std::string commit_beside(const std::string& suffix);

  void write_whole(std::string_view bytes) {
    stage(bytes);
    commit();
  }

 private:
  void open();
  void copy_draft() const;

  std::string path_;
  std::filesystem::path file_;  // where the links lead; empty for a stream
  std::optional<std::filesystem::perms> permissions_;
  std::optional<Draft> draft_;
  int descriptor_ = -1;
  bool is_own_draft_ = false;
};

/// For `run.csv` and the suffix `partial`: `run.partial.csv`, `run.partial2.csv` and so on, as `attempt` goes up
/// from 1.
std::filesystem::path name_beside(const std::filesystem::path& file, const std::string& suffix, int attempt);

}  // namespace appell::system
