// The files that one model reads.
#pragma once

#include <memory>
#include <vector>

#include "appell/files.h"

namespace appell::text {

/// A file that a model reads: a table, a mesh, a robot.
struct DataFile {
  std::string path;  ///< as seen from the working folder
  std::string bytes;
};

/// Copies share their list of paths. Errors have no place in a model yet.
class Files {
 public:
  /// With no reader, the files are those of the disk.
  explicit Files(FileReader reader = nullptr);

  /// Nothing, if there is no such file.
  [[nodiscard]] std::optional<DataFile> find(const FileRequest& request) const;
  /// The file that `request.path` names, in the folder of the first of the `neighbours` that has it. The name may have
  /// the backslashes of Windows.
  [[nodiscard]] DataFile read(const FileRequest& request, const std::vector<std::string>& neighbours = {""}) const;
  /// Notes a file that belongs to the model, though it has not been read.
  void note(const std::string& path) const;
  /// Of each file read or noted, once.
  [[nodiscard]] const std::vector<std::string>& paths() const { return *paths_; }

 private:
  FileReader reader_;
  std::shared_ptr<std::vector<std::string>> paths_ = std::make_shared<std::vector<std::string>>();
};

}  // namespace appell::text
