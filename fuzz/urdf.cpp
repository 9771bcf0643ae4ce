// A URDF or an MJCF file, from its XML to the elaborated model.
#include "language/reader.h"
#include "target.h"

void appell::fuzz::read(const std::string& bytes) {
  const language::Reader reader(bytes, "fuzzed.urdf", {}, ignore, {}, bytes.size() % 2 == 1);
}
