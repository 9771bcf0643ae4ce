// Where the meshes of a URDF lie. A page shows them, and pages are handed on, so a URDF may reach only into the model's
// folder, its own folder and ROS packages. A package is a folder with a package.xml, whose <name> is its name.
#pragma once

#include <filesystem>
#include <map>

#include "model/model.h"

namespace appell::language::urdf {

class MeshFinder {
 public:
  /// The URDF is among the model's sources already.
  MeshFinder(const std::string& urdf, const model::Model& model);

  /// The mesh's path, with no link in it; empty if there is no such file within reach. Notes it among the model's
  /// files.
  std::string find(std::string name);

 private:
  using Path = std::filesystem::path;

  /// The folders of that package: one, or an installed one and its source. None, if it is not found.
  const std::vector<Path>& package(const std::string& name);
  std::vector<Path> seek_package(const std::string& name);

  const text::Files& files_;
  Path folder_;                                           // of the URDF
  std::vector<Path> above_;                               // that folder, and each that holds it
  std::vector<Path> within_reach_;                        // whichever package is named
  std::optional<std::map<std::string, Path>> workspace_;  // the packages along ROS_PACKAGE_PATH
  std::map<std::string, std::vector<Path>> packages_;
};

}  // namespace appell::language::urdf
