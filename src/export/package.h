// What an FMU takes from outside: a C compiler, and a zip archive.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace appell::exporting {

using Files = std::vector<std::pair<std::string, std::string>>;  ///< paths and contents

/// The bytes of a shared library from the first source, by the compiler that CC names, or else cc, gcc or clang.
/// Nothing if there is none.
std::optional<std::string> compiled(const Files& sources);
/// Where an FMU keeps the library for this platform.
std::string binary_path(const std::string& name);
/// The same files always give the same bytes. The first file stays legible, so that its banner opens the archive.
std::string zipped(const Files& files);

}  // namespace appell::exporting
