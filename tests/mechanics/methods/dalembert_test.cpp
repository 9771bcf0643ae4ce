// The oracles are derivations by hand.
#include "support.h"

namespace appell::test {
namespace {

TEST(Dalembert, SlidingLadder) {
  const Derivation got = example("sliding_ladder").derive({"dalembert"});
  EXPECT_TRUE(same(quantity(got, "inertial.ladder.force"), {"-m*x''", "-m*y''", "0"}));
  EXPECT_TRUE(same(quantity(got, "inertial.ladder.torque"), {"0", "0", "-m*l^2*phi''/12"}));
  EXPECT_TRUE(same(got.equations, {"m*l^2*phi''/3 - m*g*l*sin(phi)/2"}));
}

}  // namespace
}  // namespace appell::test
