// The oracles are derivations by hand.
#include "support.h"

namespace appell::test {
namespace {

TEST(Multipliers, SlidingLadder) {
  const Derivation got = example("sliding_ladder").derive({"multipliers"});
  EXPECT_TRUE(same(quantity(got, "F"), {"0", "-m*g", "0"}));
  EXPECT_TRUE(same(quantity(got, "A"), {"1", "0", "-l*cos(phi)/2", "0", "1", "l*sin(phi)/2"}));
  EXPECT_TRUE(same(quantity(got, "gamma"), {"-l*phi'^2*sin(phi)/2", "-l*phi'^2*cos(phi)/2"}));
  EXPECT_TRUE(same(got.equations, {"m*x'' + lambda[1]", "m*y'' + lambda[2] + m*g",
                                   "m*l^2*phi''/12 - l*cos(phi)*lambda[1]/2 + l*sin(phi)*lambda[2]/2"}));
}

TEST(Multipliers, AZeroRowKeepsItsPlace) {
  const Derivation got =
      model("coord x, y\nkinetic (x'^2 + y'^2)/2\nconstraint [sin(x)^2 + cos(x)^2 - 1, x] = 0\nconstraint y = 0")
          .derive({"multipliers"});
  EXPECT_TRUE(same(got.equations, {"x'' + lambda[2]", "y'' + lambda[4]"}));
}

}  // namespace
}  // namespace appell::test
