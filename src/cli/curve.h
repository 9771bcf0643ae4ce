#pragma once

#include "cli/arguments.h"
#include "cli/output.h"

namespace appell::cli {

/// `equilibrium --vary`, in any format. It keeps the rows so far on Ctrl-C or a failure. Returns the exit status.
int run_curve(Model& model, const Arguments& arguments, Output& output);

}  // namespace appell::cli
