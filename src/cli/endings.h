// What the ending of a file's name promises of its content.
#pragma once

#include <string>
#include <vector>

namespace appell::cli {

bool is_model_name(const std::string& path);
bool is_paraview_name(const std::string& path);

/// Of a command's formats, the one that the ending asks for; the first if the ending stands for no format, as `.txt` or
/// `.out`. Throws if it stands for another, so that no file holds what its name denies.
std::string format_by_ending(const std::string& path, const std::string& command,
                             const std::vector<std::string>& formats);

}  // namespace appell::cli
