// The program. Of the compiler, the command line calls only the public interface.
#include <csignal>
#include <tuple>

#include "cli/command.h"

int main(int argc, char** argv) {
  using namespace appell::cli;
  std::ignore = std::signal(SIGPIPE, SIG_DFL);  // a closed pipe ends the program quietly
  prepare_streams();
  return run_program({argv + 1, argv + argc});
}
