// An STL or an OBJ file, from its bytes to the solid that it encloses.
#include <cmath>

#include "language/enclosure.h"
#include "target.h"

void appell::fuzz::read(const std::string& bytes) {
  const bool is_obj = bytes.starts_with('#') || bytes.starts_with('v');
  const language::Enclosure solid = language::enclosure_of(text::read_surface(is_obj ? "f.obj" : "f.stl", bytes));
  require(solid.volume > 0 && std::isfinite(solid.volume) && solid.centre.allFinite() && solid.spread.allFinite());
}
