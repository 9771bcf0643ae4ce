#include "language/urdf_meshes.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <set>
#include <sstream>

#include "text/xml.h"

namespace appell::language::urdf {
namespace {

namespace fs = std::filesystem;

/// Absolute, and with no link in it. Empty, if there is nothing there.
fs::path resolved(const fs::path& path) {
  std::error_code failed;
  return fs::canonical(path.empty() ? "." : path, failed);
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  return !folder.empty() && std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

bool is_file(const fs::path& path) {
  std::error_code failed;
  return fs::is_regular_file(path, failed);
}

bool is_package(const fs::path& folder) { return is_file(folder / "package.xml"); }

/// Empty for a folder that is no package, or whose package.xml is faulty. That file only guides the search, and is none
/// of the model's.
std::string package_name(const fs::path& folder) {
  constexpr std::size_t max_bytes = 1 << 20;
  if (!is_package(folder)) return "";
  try {
    text::Sources sources;
    const text::Xml manifest(text::Files().read({(folder / "package.xml").string(), "a package.xml", max_bytes}),
                             {"package"}, sources, nullptr);
    const std::vector<text::Xml::Element> names = manifest.root().children("name");
    return names.empty() ? "" : names[0].content();
  } catch (const Error&) {
    return "";
  }
}

/// The folders that an environment variable lists.
std::vector<fs::path> folders_in(const char* variable) {
  const char* value = std::getenv(variable);
  std::istringstream list(value == nullptr ? "" : value);
  std::vector<fs::path> folders;
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

/// Searches as ROS does: at any depth, but not inside a package, a hidden folder or one that is marked to be ignored.
/// Of two packages with one name, that under the earlier root counts.
std::map<std::string, fs::path> packages_under(const std::vector<fs::path>& roots) {
  std::map<std::string, fs::path> packages;
  std::set<fs::path> seen;
  for (const fs::path& root : roots) {
    for (std::deque<fs::path> waiting = {root}; !waiting.empty(); waiting.pop_front()) {
      const fs::path folder = resolved(waiting.front());
      if (folder.empty() || !seen.insert(folder).second) continue;
      if (is_file(folder / "CATKIN_IGNORE") || is_file(folder / "COLCON_IGNORE")) continue;
      if (is_package(folder)) {
        packages.emplace(package_name(folder), folder);
        continue;
      }
      std::set<fs::path> inner;
      std::error_code failed, ignored;
      for (fs::directory_iterator entry(folder, failed), end; !failed && entry != end; entry.increment(failed)) {
        if (entry->is_directory(ignored) && !entry->path().filename().string().starts_with('.')) inner.insert(*entry);
      }
      waiting.insert(waiting.end(), inner.begin(), inner.end());
    }
  }
  return packages;
}

}  // namespace

MeshFinder::MeshFinder(const std::string& urdf, const model::Model& model)
    : files_(model.files),
      folder_(resolved(fs::path(urdf).parent_path())),
      above_{folder_},
      within_reach_{folder_, resolved(fs::path(model.sources.name(0)).parent_path())} {
  while (above_.back().has_relative_path()) above_.push_back(above_.back().parent_path());
  if (const auto own = std::find_if(above_.begin(), above_.end(), is_package); own != above_.end()) {
    within_reach_.push_back(*own);
  } else if (folder_.filename() == "urdf") {  // a package's layout, handed on without its package.xml
    within_reach_.push_back(folder_.parent_path() / "meshes");
  }
}

std::string MeshFinder::find(std::string name) {
  std::replace(name.begin(), name.end(), '\\', '/');
  std::vector<fs::path> candidates, reach = within_reach_;
  if (name.starts_with("package://") || name.starts_with("model://")) {
    const std::string whole = name.substr(name.find("//") + 2), inner = whole.substr(whole.find('/') + 1);
    const std::vector<fs::path>& folders = package(whole.substr(0, whole.find('/')));
    reach.insert(reach.end(), folders.begin(), folders.end());
    if (!folders.empty()) {
      candidates.push_back(folders[0] / inner);
    } else if (std::none_of(above_.begin(), above_.end(), is_package)) {
      // With no package.xml to tell, the package is a folder above the file, perhaps renamed.
      for (const fs::path& folder : above_) candidates.push_back(folder / whole);
      for (const fs::path& folder : above_) candidates.push_back(folder / inner);
    }
  } else if (!folder_.empty()) {
    candidates.push_back(folder_ / name.substr(name.starts_with("file://") ? name.find("//") + 2 : 0));
  }
  for (const fs::path& candidate : candidates) {
    if (!is_file(candidate)) continue;
    const fs::path path = resolved(candidate);
    if (std::none_of(reach.begin(), reach.end(), [&](const fs::path& folder) { return lies_in(path, folder); })) break;
    files_.note(path.string());
    return path.string();
  }
  return "";
}

const std::vector<fs::path>& MeshFinder::package(const std::string& name) {
  if (!packages_.contains(name)) packages_[name] = seek_package(name);
  return packages_[name];
}

std::vector<fs::path> MeshFinder::seek_package(const std::string& name) {
  if (name.empty() || name.starts_with('.')) return {};
  for (const fs::path& folder : above_) {
    if (package_name(folder) == name) return {folder};
  }
  const std::vector<fs::path> roots = folders_in("ROS_PACKAGE_PATH");
  if (!workspace_) workspace_ = packages_under(roots);
  if (const auto found = workspace_->find(name); found != workspace_->end()) return {found->second};
  for (const fs::path& prefix : folders_in("AMENT_PREFIX_PATH")) {
    // What colcon installs may be links, each to its file in the source.
    const fs::path folder = prefix / "share" / name;
    if (package_name(folder) == name) return {resolved(folder), resolved(folder / "package.xml").parent_path()};
  }
  for (const fs::path& folder : above_) {
    if (package_name(folder / name) == name) return {resolved(folder / name)};
  }
  // Other programs put plain folders on that path.
  for (const fs::path& root : roots) {
    if (const fs::path folder = resolved(root / name); !folder.empty() && !is_package(folder)) return {folder};
  }
  return {};
}

}  // namespace appell::language::urdf
