// The oracles are derivations by hand.
#include "support.h"

namespace appell::test {
namespace {

TEST(GibbsAppell, TheSleigh) {
  const Derivation got = example("chaplygin_sleigh").derive({"appell"});
  EXPECT_TRUE(same(quantity(got, "S"), {"m*u'^2/2 - m*a*w^2*u' + (J + m*a^2)*w'^2/2 + m*a*u*w*w'"}));
}

TEST(GibbsAppell, AFreeBodyOnEulerParameters) {
  const Derivation got =
      model("param A, B, C\nattitude e\nbody top(mass = 1, inertia = [A, B, C], rotate = e)").derive({"appell"});
  EXPECT_TRUE(same(got.equations,
                   {"A*e.w1' + (C - B)*e.w2*e.w3", "B*e.w2' + (A - C)*e.w1*e.w3", "C*e.w3' + (B - A)*e.w1*e.w2"}));
  EXPECT_TRUE(same(got.kinematics[1].value.rows[0], {"(e.q0*e.w1 + e.q2*e.w3 - e.q3*e.w2)/2"}));
}

TEST(GibbsAppell, AppellsOwnExample) {
  EXPECT_TRUE(same({example("appell_hamel").derive({"appell", {"x", "y"}}).equations[0]},
                   {"m*x'' + m*a^2*x'*(x'*x'' + y'*y'')/(x'^2 + y'^2) + m*g*a*x'/sqrt(x'^2 + y'^2)"},
                   {{"z'", "a*sqrt(x'^2 + y'^2)"}}));
}

}  // namespace
}  // namespace appell::test
