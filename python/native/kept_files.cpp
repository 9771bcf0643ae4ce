#include "kept_files.h"

#include <fmt/core.h>
#include <xxhash.h>

namespace appell::python {

KeptFiles::KeptFiles(const nb::dict& files) {
  for (const auto& [path, content] : files) {
    files_[from_bytes(nb::cast<nb::bytes>(path))] =
        content.is_none() ? std::nullopt : std::optional(from_bytes(nb::cast<nb::bytes>(content)));
  }
}

std::optional<std::string> KeptFiles::read(const FileRequest& request) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& key : {request.path, path_digest(request.path)}) {
    if (const auto kept = files_.find(key); kept != files_.end()) return kept->second;
  }
  if (sealed_) return read_from_disk(request);
  const auto taken = files_.emplace(request.path, read_from_disk(request)).first;
  taken_.push_back(request.path);
  return taken->second;
}

nb::dict KeptFiles::seal() {
  const std::scoped_lock lock(mutex_);
  sealed_ = true;
  nb::dict taken;
  for (const std::string& path : taken_) {
    const std::optional<std::string>& content = files_.at(path);
    taken[to_bytes(path)] = content ? nb::object(to_bytes(*content)) : nb::none();
  }
  return taken;
}

FileReader reader_of(std::shared_ptr<KeptFiles> files) {
  return [files = std::move(files)](const FileRequest& request) { return files->read(request); };
}

std::string path_digest(const std::string& path) {
  return fmt::format("#{:016x}", XXH3_64bits(path.data(), path.size()));
}

}  // namespace appell::python
