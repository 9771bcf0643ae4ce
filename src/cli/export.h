#pragma once

#include "cli/arguments.h"

namespace appell::cli {

/// `export`: to standard output, or to the file of -o, with a C header beside it.
void run_export(Model& model, const Arguments& arguments);

}  // namespace appell::cli
