// The program. Of the compiler, the command line calls only the public interface.
#include <csignal>
#include <new>
#include <tuple>

#include "cli/command.h"

int main(int argc, char** argv) {
  using namespace appell::cli;
  std::ignore = std::signal(SIGPIPE, SIG_DFL);  // a closed pipe ends the program quietly
  prepare_streams();
  try {
    const std::variant<Arguments, int> parsed = parse_arguments({argv + 1, argv + argc});
    return std::holds_alternative<int>(parsed) ? std::get<int>(parsed) : run_command(std::get<Arguments>(parsed));
  } catch (const appell::Error& error) {
    complain(error.what());
    return static_cast<int>(error.kind());
  } catch (const std::bad_alloc&) {
    complain("error: the model is past the limit of this machine's memory\n  make it smaller");
  } catch (const std::exception& error) {
    complain(std::string("error: a fault in Appell: ") + error.what() + "\n  please report it, with the model");
  }
  return 1;
}
