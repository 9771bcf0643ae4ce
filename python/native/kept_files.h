// The files of a Python model, as they were when it was loaded.
#pragma once

#include <map>
#include <mutex>

#include "values.h"

namespace appell::python {

/// Serves the files that it has, and takes any other from the disk.
class KeptFiles {
 public:
  /// The bytes by path or by `path_digest`; None for a file that was sought and not found.
  explicit KeptFiles(const nb::dict& files);

  /// Until `seal`, it keeps what it takes from the disk.
  std::optional<std::string> read(const FileRequest& request);
  /// Returns what it has taken from the disk.
  nb::dict seal();

 private:
  std::mutex mutex_;
  std::map<std::string, std::optional<std::string>> files_;
  Names taken_;
  bool sealed_ = false;
};

FileReader reader_of(std::shared_ptr<KeptFiles> files);

/// Stands for a path, without telling its folders. Pickles hold these, so it may never change.
std::string path_digest(const std::string& path);

}  // namespace appell::python
