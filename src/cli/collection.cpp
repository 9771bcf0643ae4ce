#include "cli/collection.h"

#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <fstream>

#include "cli/output.h"

namespace appell::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_part_name = 60;

fs::path folder_of(const fs::path& list) { return list.parent_path() / (list.stem().string() + "_vtu"); }

/// What `part1_rod_00012.vtu` starts with: a name that any file system takes, and that ParaView groups into a series.
std::string series_of(std::size_t part, std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return fmt::format("part{}_{}_", part + 1, name.substr(0, longest_part_name));
}

/// The rows of the series that a pattern matches.
std::vector<fs::path> rows_in(const fs::path& folder, const std::string& series) {
  const std::string pattern = series + "[0-9][0-9][0-9][0-9]*[0-9].vtu";
  std::vector<fs::path> files;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    if (::fnmatch(pattern.c_str(), entry.path().filename().c_str(), 0) == 0) files.push_back(entry.path());
  }
  return files;
}

}  // namespace

Collection::Collection(const std::string& path) : path_(path) {
  const fs::path folder = folder_of(path_);
  std::error_code ignored;
  if (!fs::exists(fs::symlink_status(folder, ignored))) return;
  if (!fs::is_directory(folder, ignored) || ::access(folder.c_str(), W_OK) != 0)
    throw Error(fmt::format("'{}' is no folder that may be written", folder.string()),
                "move it, or give -o another name");
}

void Collection::start(const Scene& scene) {
  if (scene.solids.empty() && scene.curves.empty())
    throw Error("the model has no solid, beam or continuum for ParaView to show", "write CSV, with -o NAME.csv");
  scene_ = scene;
  for (const Scene::Solid& solid : scene.solids) parts_.push_back(solid.name);
  for (const Scene::Curve& curve : scene.curves) parts_.push_back(curve.name);
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    for (const fs::path& file : rows_in(folder_of(path_), series_of(part, parts_[part]))) spare_foreign(file.string());
  }
  system::writing(path_.string(),
                  [&] { draft_.emplace(folder_of(path_), system::Draft::Kind::folder, fs::perms::all); });
}

void Collection::add(const Snapshot& snapshot) {
  const std::size_t solids = scene_.solids.size();
  std::vector<VtuEntry> row;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    const std::string file = fmt::format("{}{:05}.vtu", series_of(part, parts_[part]), entries_.size() / parts_.size());
    const std::string grid =
        part < solids ? solid_to_vtu(scene_, snapshot, part) : curve_to_vtu(scene_, snapshot, part - solids);
    system::writing((folder_of(path_) / file).string(), [&] {
      std::ofstream stream(draft_.value().path() / file, std::ios::binary);
      stream << grid;
      stream.close();
      system::require(stream.good());
    });
    row.push_back({snapshot.t, static_cast<int>(part), parts_[part], file});
  }
  entries_.insert(entries_.end(), row.begin(), row.end());
}

void Collection::finish() const {
  if (!entries_.empty()) move_to(path_);
}

std::string Collection::finish_beside() const {
  if (entries_.empty()) return {};
  return system::writing(path_.string(), [&] {
    for (int attempt = 1;; ++attempt) {
      const fs::path list = system::name_beside(path_, partial_suffix, attempt);
      if (fs::exists(fs::symlink_status(list)) || fs::exists(fs::symlink_status(folder_of(list)))) continue;
      move_to(list);
      return list.string();
    }
  });
}

void Collection::move_to(const fs::path& list) const {
  const fs::path folder = folder_of(list);
  std::vector<VtuEntry> listed = entries_;
  for (VtuEntry& entry : listed) entry.file = (folder.filename() / entry.file).generic_string();
  Output output(list.string());
  output.stage(to_pvd(listed));
  output.flush();
  system::writing(folder.string(), [&] {
    fs::create_directory(folder);
    // The earlier list goes first and the new one comes last, so that no list names the files of another run.
    if (fs::is_regular_file(fs::symlink_status(list))) fs::remove(list);
    for (const fs::path& file : rows_in(folder, "part[0-9]*_")) {
      if (is_written_by_appell(file.string())) fs::remove(file);
    }
    for (const VtuEntry& entry : entries_) {
      const fs::path from = draft_.value().path() / entry.file;
      std::error_code other_disk;
      fs::rename(from, folder / entry.file, other_disk);
      if (other_disk) fs::copy_file(from, folder / entry.file);
    }
  });
  output.commit();
}

}  // namespace appell::cli
