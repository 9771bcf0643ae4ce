#include "cli/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <deque>
#include <fstream>
#include <tuple>

#include "cli/endings.h"
#include "cli/interruption.h"

namespace appell::cli {
namespace {

namespace fs = std::filesystem;

/// One of these is in the first bytes of each file that Appell names itself. Stored files have them, so none may go.
constexpr std::array<std::string_view, 4> marks = {
    "of a model, written by Appell",                                                  // code, and meshes for ParaView
    "<link rel=\"icon\" href=\"data:,\" />\n    <title>Appell</title>",               // a page
    "/* The values w are t, y, z, p and u, and then changes of y, z and u.",          // C, of version 0.1.0
    R"(<FieldData><DataArray Name="TimeValue" type="Float64" NumberOfTuples="1" )"};  // a mesh, of version 0.1.0
constexpr std::size_t marked_bytes = 1024;

std::string whereabouts(const std::string& rows, const std::optional<std::string>& beside) {
  if (!beside) return rows + " so far are kept";
  if (beside->empty()) return "there is no row yet, so the earlier result stays";
  return fmt::format("{} so far are kept in '{}', beside the earlier result", rows, *beside);
}

}  // namespace

void spare_inputs(const std::string& path, const std::vector<std::string>& inputs) {
  std::error_code ignored;
  for (const std::string& input : inputs) {
    if (fs::equivalent(path, input, ignored))
      throw Error("'" + path + "' is itself read as input, and would be overwritten", "choose another file");
  }
  if (is_model_name(path) || is_model_name(fs::weakly_canonical(path, ignored).string()))
    throw Error("'" + path + "' names a model, which no result may replace", "give the output another ending");
}

bool is_written_by_appell(const std::string& path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return false;
  std::string start(marked_bytes, 0);
  std::ifstream(path, std::ios::binary).read(start.data(), marked_bytes);
  return std::ranges::any_of(marks, [&](std::string_view mark) { return start.find(mark) != std::string::npos; });
}

void spare_foreign(const std::string& path) {
  if (std::error_code ignored; fs::exists(fs::symlink_status(path, ignored)) && !is_written_by_appell(path))
    throw Error("'" + path + "' would be replaced, and Appell did not write it",
                "move it, or name the output otherwise");
}

void write_together(const std::vector<ExportedFile>& files) {
  std::deque<Output> outputs;
  for (const ExportedFile& file : files) outputs.emplace_back(file.name).stage(file.content);
  for (Output& output : outputs) output.flush();
  for (Output& output : outputs) output.commit();
}

std::optional<std::string> keep_unfinished(Output& output, bool has_rows) {
  if (output.replaces_content()) return has_rows ? output.commit_beside(partial_suffix) : "";
  output.commit();
  return std::nullopt;
}

int tell_stopped(const std::string& when, const std::string& rows, const std::optional<std::string>& beside) {
  fmt::print(stderr, "note: stopped{}; {}\n", when, whereabouts(rows, beside));
  return 128 + interruption();
}

void tell_failed(const std::string& rows, const std::optional<std::string>& beside) {
  if (beside && !beside->empty()) fmt::print(stderr, "note: {}\n", whereabouts(rows, beside));
}

void prepare_streams() {
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  // Else the result's file could take the number of a stream that was closed, and get the notes too.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace appell::cli
