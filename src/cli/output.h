// Which files a result may replace, and where the rows of an unfinished run go.
#pragma once

#include <string>
#include <vector>

#include "appell/export.h"
#include "system/output.h"

namespace appell::cli {

using system::Output;

/// Throws if the path leads to one of the inputs, or has the ending of a model.
void spare_inputs(const std::string& path, const std::vector<std::string>& inputs);

/// Whether the file starts as the code, the pages and the meshes that Appell writes do.
bool is_written_by_appell(const std::string& path);
/// For a path that the user did not name. Throws if something is there that Appell did not write.
void spare_foreign(const std::string& path);

/// All of these files, each under its name, or none of them.
void write_together(const std::vector<ExportedFile>& files);

/// What the name of an unfinished result has before its ending.
constexpr const char* partial_suffix = "partial";

/// Commits the rows of a run that did not reach its end, but never in the place of an earlier result. Returns the path
/// that they have instead, which is empty if there were no rows to keep; or nothing, if there was no earlier result.
std::optional<std::string> keep_unfinished(Output& output, bool has_rows);
/// Says that a run was stopped, `when` it was, and where its rows are. Returns the exit status.
int tell_stopped(const std::string& when, const std::string& rows, const std::optional<std::string>& beside);
/// Says where the rows of a run that failed are, unless they are where they were asked for.
void tell_failed(const std::string& rows, const std::optional<std::string>& beside);

/// Makes a limit on a file's size an error like a full disk, and keeps the numbers of closed streams from reuse.
void prepare_streams();

}  // namespace appell::cli
