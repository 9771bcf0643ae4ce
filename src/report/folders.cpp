#include "report/folders.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace appell::report {
namespace {

constexpr std::string_view before_a_path = " \t\n\"'`(=,>[#:", after_a_path = " \t\n\"'`),<]", file_scheme = "file://";

/// A ROS topic or a quotient may start with a slash too, but not with a folder of the root.
bool starts_absolute_path(std::string_view text) {
  if (text.starts_with("~/") || text.starts_with("/Users/") || text.starts_with(file_scheme)) return true;
  if (text.size() > 3 && std::isalpha(static_cast<unsigned char>(text[0])) != 0 && text[1] == ':')
    return text[2] == '\\' || text[2] == '/';
  if (!text.starts_with('/') || text.size() < 2 || std::isalnum(static_cast<unsigned char>(text[1])) == 0) return false;
  const std::size_t slash = text.find_first_of("/ \n", 1);
  std::error_code ignored;
  return slash != std::string_view::npos && text[slash] == '/' &&
         std::filesystem::is_directory(text.substr(0, slash), ignored);
}

std::string_view name_in(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

/// How long the path is that the text starts with, or 0. `before` is the character before the text.
std::size_t path_length(std::string_view text, char before, const std::vector<std::string>& paths) {
  const bool quoted = before == '"' || before == '\'';
  std::size_t folder = 0;  // one that is known may hold blanks and quotes
  for (const std::string& path : paths) {
    const std::string_view own = std::string_view(path).substr(0, path.size() - name_in(path).size());
    if (!own.empty() && text.starts_with(own) && (quoted || own[0] == '/' || text.starts_with(path)))
      folder = std::max(folder, own.size());
  }
  if (folder == 0 && !starts_absolute_path(text)) return 0;
  return std::min(text.size(), quoted ? text.find_first_of(std::string{before, '\n'}, folder)
                                      : text.find_first_of(after_a_path, folder));
}

}  // namespace

std::string without_folders(const std::string& text, const std::vector<std::string>& paths) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = std::string_view(text).substr(at);
    const char before = at == 0 ? ' ' : text[at - 1];
    const std::size_t length =
        before_a_path.find(before) == std::string_view::npos ? 0 : path_length(rest, before, paths);
    if (length == 0) {
      result += text[at++];
      continue;
    }
    // A last part with no ending may be a folder itself.
    const std::string_view name = name_in(rest.substr(0, length));
    const auto is_named = [&](const std::string& path) { return rest.starts_with(path); };
    result += name.find('.') != std::string_view::npos || std::ranges::any_of(paths, is_named) ? name : "…";
    at += length;
  }
  return result;
}

}  // namespace appell::report
