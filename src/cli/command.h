#pragma once

#include "cli/sweep.h"

namespace appell::cli {

/// Does what the arguments say, and returns the exit status. Without `on_cluster`, `--scheduler` is refused.
int run_command(Arguments arguments, const ClusterSweep& on_cluster = nullptr, const FileReader& files = nullptr);

/// The whole program, from the words after its name to its exit status. It prints any error.
int run_program(const std::vector<std::string>& words);

/// In a handler: the exception that it has caught, as the user is to be told of it.
Error present_error();

/// Prints one message on standard error.
void complain(const std::string& message);

}  // namespace appell::cli
