#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

TEST(Proportion, FunctionsThatDoubleTheirWorkAreRefusedAtTheFirstCall) {
  const std::string chain = "let f[0](x) = sin(x)\nfor i in 1..n\n  let f[i](x) = f[i - 1](f[i - 1](x))\nend\n";
  const std::string use = "coord q = 0\nkinetic q'^2\noutput y = f[n](q + 0.5)";
  // The place is that of the outermost call, and not one deep in the work.
  EXPECT_TRUE(mentions(error_of([&] { model("const n = 60\n" + chain + use); }), {":8:", "limit"}));
  EXPECT_NEAR(model("const n = 1\n" + chain + use).eval()["y"], std::sin(std::sin(0.5)), 1e-15);
}

}  // namespace
}  // namespace appell::test
