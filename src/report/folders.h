// What is handed on, such as a page or a table, names files without the folders of whoever made it.
#pragma once

#include <string>
#include <vector>

namespace appell::report {

/// Cuts each absolute path down to its file's name, and so each of these paths, however it is written.
std::string without_folders(const std::string& text, const std::vector<std::string>& paths);

}  // namespace appell::report
