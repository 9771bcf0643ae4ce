#pragma once

#include "cli/arguments.h"
#include "cli/output.h"

namespace appell::cli {

/// `simulate`: streams the rows, shows progress on a terminal, and keeps the rows so far on Ctrl-C or a failure.
/// Returns the exit status.
int run_simulation(Model& model, const Arguments& arguments, Output& output);

}  // namespace appell::cli
