#include <fmt/core.h>
#include <minizip/zip.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "appell/error.h"
#include "export/package.h"
#include "system/draft.h"
#include "system/held_signals.h"

namespace appell::exporting {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

[[noreturn]] void throw_unwritable() {
  throw Error("the FMU's temporary files could not be written", "set TMPDIR to a folder that has room");
}

/// A folder of its own, for as long as this lives. A signal that would end the process waits until it is gone.
class Scratch {
 public:
  Scratch() try : folder_(fs::temp_directory_path() / "fmu", system::Draft::Kind::folder, fs::perms::owner_all) {
  } catch (const std::system_error&) {
    throw_unwritable();
  }

  std::string operator/(const std::string& name) const { return folder_.path() / name; }

  /// Whether the program succeeded, or nothing if it could not be started. What it prints goes to the file `log`.
  [[nodiscard]] std::optional<bool> run(const Words& words) const { return signals_.run(words, *this / "log"); }

 private:
  system::HeldSignals signals_;  // first, so that it outlives the folder
  system::Draft folder_;
};

std::string read(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::vector<Words> compilers() {
  const char* named = std::getenv("CC");
  std::istringstream text(named != nullptr ? named : "");
  const Words words(std::istream_iterator<std::string>(text), {});
  if (!words.empty()) return {words};
  return {{"cc"}, {"gcc"}, {"clang"}};
}

}  // namespace

std::optional<std::string> compiled(const Files& sources) {
  const Scratch folder;
  for (const auto& [name, text] : sources) {
    if (!(std::ofstream(folder / name) << text << std::flush)) throw_unwritable();
  }
  for (Words words : compilers()) {
    // The optimizer's time grows faster than the length of a function.
    if (std::none_of(words.begin(), words.end(), [](const std::string& word) { return word.starts_with("-O"); }))
      words.emplace_back(sources[0].second.size() < 300'000 ? "-O1" : "-O0");
    words.insert(words.end(),
                 {"-std=c99", "-pipe", "-shared", "-fPIC", "-o", folder / "unit.so", folder / sources[0].first, "-lm"});
    const std::optional<bool> succeeded = folder.run(words);
    if (!succeeded) continue;
    std::string library = read(folder / "unit.so");
    if (*succeeded && !library.empty()) return library;
    throw Error(fmt::format("'{}' could not compile the FMU\n{}", words[0], read(folder / "log").substr(0, 1000)),
                "name a working C99 compiler in CC");
  }
  return std::nullopt;
}

std::string binary_path(const std::string& name) {
  utsname system{};
  uname(&system);
  const std::string processor = system.machine;
  // The standard's own names are for x86, and it takes the others from FMI 3.
  const bool is_x86 = processor == "x86_64" || processor.ends_with("86");
  return fmt::format("binaries/{}/{}.so", is_x86 ? fmt::format("linux{}", 8 * sizeof(void*)) : processor + "-linux",
                     name);
}

/// 1 January 1980, so that an archive repeats. minizip and its fork name the field differently.
template <class Info>
static Info dated() {
  constexpr unsigned day = (1 << 21) | (1 << 16);
  Info info{};
  if constexpr (requires { info.dosDate; }) {
    info.dosDate = day;
  } else {
    info.dos_date = day;
  }
  return info;
}

std::string zipped(const Files& files) {
  const Scratch folder;
  const std::string path = folder / "unit.zip";
  zipFile archive = zipOpen(path.c_str(), APPEND_STATUS_CREATE);
  if (archive == nullptr) throw_unwritable();
  const auto info = dated<zip_fileinfo>();
  bool written = true;
  for (const auto& [name, content] : files) {
    const int level = name == files[0].first ? Z_NO_COMPRESSION : Z_DEFAULT_COMPRESSION;
    written = written &&
              zipOpenNewFileInZip(archive, name.c_str(), &info, nullptr, 0, nullptr, 0, nullptr, Z_DEFLATED, level) ==
                  ZIP_OK &&
              zipWriteInFileInZip(archive, content.data(), static_cast<unsigned>(content.size())) == ZIP_OK &&
              zipCloseFileInZip(archive) == ZIP_OK;
  }
  if (zipClose(archive, nullptr) != ZIP_OK || !written) throw_unwritable();
  return read(path);
}

}  // namespace appell::exporting
