// For a build without Assimp, as in a browser.
#include "appell/error.h"
#include "report/triangles.h"

namespace appell::report {

std::vector<float> collada_corners(std::string_view /*bytes*/) {
  throw Error("this build of Appell draws no Collada file", "make the page with the program for Linux");
}

}  // namespace appell::report
