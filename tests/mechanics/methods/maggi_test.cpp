// The oracles are derivations by hand.
#include "support.h"

namespace appell::test {
namespace {

TEST(Maggi, TheRollingDisksTable) {
  const Derivation got = example("rolling_disk").derive({"maggi", {"phi", "theta", "psi"}});
  const std::vector<Expression> h = quantity(got, "h");
  EXPECT_EQ(got.order, 1);
  EXPECT_TRUE(same({h.begin(), h.begin() + 3}, {"r*cos(psi)", "r*cos(theta)*sin(psi)", "r*sin(theta)*cos(psi)"}));
  EXPECT_TRUE(same({got.equations[0]},
                   {"m*r*(x''*cos(psi) + y''*sin(psi)) + J2*(phi'' + psi''*sin(theta) + psi'*theta'*cos(theta))"}));
}

TEST(Maggi, PolarCoordinatesNeedTheDivisorThatThePaperLacks) {
  const Derivation got = model("coord r = 1, a\nparticle P(mass = 1, at = r*[cos(a), sin(a)])\nconstraint a'' = r''^2")
                             .derive({"maggi", {"r"}});
  EXPECT_TRUE(same(quantity(got, "h"), {"1", "2*r''"}));
  EXPECT_TRUE(same(got.equations, {"r'' - r*a'^2 + 2*r''*(r^2*a'' + 2*r*r'*a')"}));
}

TEST(Maggi, TheEquivalentEnergyIsAtTheConstraintsOrder) {
  EXPECT_TRUE(same(quantity(example("third_order_jerk").derive({"maggi"}), "T_star"), {"m*x'*x'''' + m*z'*z''''"}));
  EXPECT_TRUE(same(quantity(example("appell_hamel").derive({"maggi"}), "T_star"), {"m*(x'*x'' + y'*y'' + z'*z'')"}));
}

}  // namespace
}  // namespace appell::test
