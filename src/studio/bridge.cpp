// What JavaScript calls: a request as JSON, and its answer as JSON. page/studio/protocol.ts lists both.
#include <emscripten.h>

#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>

#include "cli/command.h"

extern "C" char* appell_answer(const char* request) {
  const nlohmann::json json = nlohmann::json::parse(request);
  const int status = appell::cli::run_program(json["words"]);
  std::fflush(nullptr);
  return strdup(nlohmann::json{{"status", status}}.dump().c_str());
}
