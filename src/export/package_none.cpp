// For a build that can start no compiler, as in a browser.
#include "appell/error.h"
#include "export/package.h"

namespace appell::exporting {
namespace {

[[noreturn]] void refuse_fmu() {
  throw Error("an FMU needs a C compiler, which this build of Appell cannot start",
              "export it with the program for Linux");
}

}  // namespace

std::optional<std::string> compiled(const Files& /*sources*/) { refuse_fmu(); }
std::string binary_path(const std::string& /*name*/) { refuse_fmu(); }
std::string zipped(const Files& /*files*/) { refuse_fmu(); }

}  // namespace appell::exporting
