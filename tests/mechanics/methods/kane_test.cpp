// The oracles are derivations by hand.
#include "support.h"

namespace appell::test {
namespace {

TEST(Kane, TheSleigh) {
  const Derivation got = example("chaplygin_sleigh").derive({"kane"});
  EXPECT_EQ(got.speeds, (std::vector<std::string>{"u", "w"}));
  EXPECT_TRUE(same(quantity(got, "Fr_star"), {"m*a*w^2 - m*u'", "-(J + m*a^2)*w' - m*a*u*w"}));
  EXPECT_TRUE(same(got.kinematics[1].value.rows[0], {"u*sin(psi)"}));
}

TEST(Kane, IndependentVariablesAreTheUsersAndInTheirOrder) {
  EXPECT_TRUE(same(quantity(example("cart_pendulum").derive({"kane", {"phi", "x"}}), "Fr"), {"-m*g*l*sin(phi)", "0"}));
  EXPECT_TRUE(same(quantity(example("sliding_ladder").derive({"kane", {"y"}}), "Fr"), {"-m*g"}));
  EXPECT_TRUE(mentions(error_of([] {
                         example("sliding_ladder").derive({"kane", {"x", "y"}});
                       }),
                       {"x' and y'", "independent"}));
  EXPECT_TRUE(mentions(error_of([] { example("sliding_ladder").derive({"kane", {"phy"}}); }), {"'phi'"}));
}

TEST(Kane, AChoiceSingularOnlyAtTheStartStillDerives) {
  EXPECT_TRUE(same(quantity(example("sliding_ladder", {"phi=0"}).derive({"kane", {"y"}}), "Fr"), {"-m*g"}));
}

}  // namespace
}  // namespace appell::test
