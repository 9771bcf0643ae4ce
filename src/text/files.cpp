#include "text/files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "text/source.h"

namespace appell {
namespace {

namespace fs = std::filesystem;

void check_size(std::uintmax_t size, const FileRequest& request) {
  if (size <= request.max_bytes) return;
  const std::size_t megabytes = request.max_bytes >> 20;
  const bool large = megabytes % 1024 == 0;
  throw Error(fmt::format("'{}' is past the limit of {} {} for {}", request.path, large ? megabytes / 1024 : megabytes,
                          large ? "GB" : "MB", request.what),
              "make it smaller");
}

/// Offers the nearest name among the files of that folder, and a model only for a model.
std::string cure_for_missing(const fs::path& path, const std::string& neighbour) {
  constexpr std::size_t max_names = 10'000;
  std::vector<std::string> names;
  std::error_code failed;
  fs::directory_iterator entry(path.has_parent_path() ? path.parent_path() : ".", failed);
  for (; !failed && entry != fs::directory_iterator() && names.size() < max_names; entry.increment(failed)) {
    if (entry->path().extension() != ".mech" || neighbour.empty()) names.push_back(entry->path().filename().string());
  }
  std::sort(names.begin(), names.end());
  const std::string from = fs::path(neighbour).filename().string();
  return text::suggestion(path.filename().string(), names,
                          from.empty() ? "check the path" : "check the path, which starts from the folder of " + from);
}

}  // namespace

std::optional<std::string> read_from_disk(const FileRequest& request) {
  const auto unreadable = [&](const std::string& cause, const std::string& cure) {
    return Error(fmt::format("cannot read '{}': {}", request.path, cause), cure);
  };
  std::error_code failed;
  const fs::file_status status = fs::status(request.path, failed);
  if (status.type() == fs::file_type::not_found) return std::nullopt;
  if (failed) throw unreadable(failed.message(), "check the path");
  if (fs::is_directory(status)) throw unreadable("it is a folder", "name a file");
  std::string bytes;
  if (fs::is_regular_file(status)) {
    const std::uintmax_t size = fs::file_size(request.path, failed);
    check_size(size, request);
    bytes.reserve(size);
  } else if (!request.read_once) {
    throw unreadable("it is a pipe or a device", "name a file");
  }
  std::ifstream stream(request.path, std::ios::binary);
  std::string block(1 << 16, 0);
  while (stream.read(block.data(), std::ssize(block)) || stream.gcount() > 0) {
    check_size(bytes.size() + stream.gcount(), request);
    bytes.append(block, 0, stream.gcount());
  }
  if (!stream.eof()) throw unreadable(std::strerror(errno), "check that it may be read");
  return bytes;
}

namespace text {

Files::Files(FileReader reader) : reader_(reader ? std::move(reader) : read_from_disk) {}

std::optional<DataFile> Files::find(const FileRequest& request) const {
  std::optional<std::string> bytes = reader_(request);
  if (!bytes) return std::nullopt;
  check_size(bytes->size(), request);
  note(request.path);
  return DataFile{request.path, std::move(*bytes)};
}

DataFile Files::read(const FileRequest& request, const std::vector<std::string>& neighbours) const {
  std::vector<std::string> names(2, request.path);
  std::replace(names[1].begin(), names[1].end(), '\\', '/');
  if (names[1] == names[0]) names.pop_back();
  for (const std::string& neighbour : neighbours) {
    for (const std::string& name : names) {
      FileRequest beside = request;
      beside.path = (fs::path(neighbour).parent_path() / name).string();
      if (std::optional<DataFile> file = find(beside)) return std::move(*file);
    }
  }
  const fs::path path = fs::path(neighbours[0]).parent_path() / names.back();
  throw Error(fmt::format("cannot read '{}': {}", path.string(), std::strerror(ENOENT)),
              cure_for_missing(path, neighbours[0]));
}

void Files::note(const std::string& path) const {
  if (std::count(paths_->begin(), paths_->end(), path) == 0) paths_->push_back(path);
}

}  // namespace text
}  // namespace appell
