#pragma once

#include "cli/arguments.h"
#include "cli/output.h"

namespace appell::cli {

/// `derive`, `linearize` or `simulate`, with the format `html`. Returns the exit status.
int run_page(Model& model, const Arguments& arguments, Output& output);

/// By the desktop's own choice of browser. It does not wait.
void open_in_browser(const std::string& path);

}  // namespace appell::cli
