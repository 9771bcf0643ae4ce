// Where files come from. A model's own file and all that it names are read by one function, which a caller may
// replace: to keep the files in memory, say, or to note what was read.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

namespace appell {

struct FileRequest {
  /// The name that the model gives, behind the folder of the file that gives it.
  std::string path;
  /// For messages: "a table", "a mesh".
  std::string what = "a file";
  /// A larger file is refused, and so need not be read beyond this.
  std::size_t max_bytes = std::size_t{2} << 30;
  /// Whether a pipe will do. A data file is read again whenever its model is, so there it will not.
  bool read_once = false;
};

/// Gives a file's bytes, or nothing if there is no such file. It may throw an `Error`. The threads of a sweep may call
/// it at the same time.
using FileReader = std::function<std::optional<std::string>(const FileRequest& request)>;

/// The default reader. It throws for a file that is there but cannot be read, or is too large.
std::optional<std::string> read_from_disk(const FileRequest& request);

}  // namespace appell
