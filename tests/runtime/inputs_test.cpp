// Inputs that an option gives, and inputs that a constraint reads. The oracles are by hand.
#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

TEST(Inputs, ASettingSeesTheWholeModel) {
  const std::string pole =
      "input T\ncoord a = 0.5\ninput D = 2*a'\ninitial a' = 3\nkinetic a'^2/2\nforce(on = a, value = T)";
  EXPECT_EQ(model(pole, {"T=-4*a - D"}).eval()["a''"], -8);
  EXPECT_TRUE(mentions(error_of([&] { model(pole, {"T=D", "D=T"}); }), {"'T' depends on itself"}));
}

const std::string shaken =
    "param l = 0.5, g = 10\ninput a = 3\ncoord x = 0, phi = 0.2\n"
    "particle bob(mass = 2, at = [x + l*sin(phi), l*cos(phi)])\ngravity [0, -g]\n";

TEST(Inputs, AConstraintMayReadOneBesideItsAccelerations) {
  for (const char* row : {"constraint x'' = a", "constraint a*x'' = a^2"}) {
    Model subject = model(shaken + row);
    for (const std::string& method : methods())
      EXPECT_NEAR(subject.eval({method})["phi''"], (10 * std::sin(0.2) - 3 * std::cos(0.2)) / 0.5, 1e-12) << method;
    EXPECT_TRUE(subject.check().agree());
    EXPECT_NEAR(model(shaken + row, {"a=2 + t"}).simulate({.until = 1, .tolerance = 1e-10})["x"].back(), 7.0 / 6, 1e-8);
    EXPECT_NEAR(subject.sweep({.until = 1, .vary = {{"a", 1, 4, 2}}})["x"].back(), 2, 1e-5);
  }
  EXPECT_NEAR(model(shaken + "constraint x'' = a\nservo(hold = phi - 0.2, by = a)").eval()["a"], 10 * std::tan(0.2),
              1e-12);
  EXPECT_TRUE(mentions(error_of([] { model(shaken + "constraint x' = a").eval(); }), {":6:", "derivative", "'let'"}));
}

}  // namespace
}  // namespace appell::test
