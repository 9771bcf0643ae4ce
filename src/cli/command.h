#pragma once

#include "cli/sweep.h"

namespace appell::cli {

/// Does what the arguments say, and returns the exit status. Without `on_cluster`, `--scheduler` is refused.
int run_command(const Arguments& arguments, const ClusterSweep& on_cluster = nullptr,
                const FileReader& files = nullptr);

/// Prints one message on standard error.
void complain(const std::string& message);

}  // namespace appell::cli
