#include <fmt/core.h>

#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

constexpr const char* lagging =
    "param a = 0\ncoord x = 0.3, y = 0.3\ninitial x' = 0, y' ~ 0\nparticle P(mass = 1, at = [x, y])\n"
    "potential x^2 + 2*y^2\nconstraint lag: a*y' + y - x = 0\n";

TEST(Structure, AConstraintHasTheOrderThatItsParametersGiveIt) {
  EXPECT_EQ(model(lagging).check().freedoms, 1);
  EXPECT_EQ(model(lagging).derive().order, 0);
  EXPECT_EQ(model(lagging, {"a=1"}).derive().order, 1);
  for (const char* lag : {"a*y'", "max(0, a - 0.7)*y'", "if(a > 0.7, 1, 0)*y'"}) {
    const std::string text = replaced(lagging, "a*y'", lag);
    const SweepTable table = model(text).sweep({.until = 2, .vary = {{"a", 0, 1, 2}}, .tolerance = 1e-10});
    EXPECT_NEAR(table["y"][0], 0.3 * std::cos(2 * std::sqrt(3)), 1e-8) << lag;  // y = x, so x'' = −3 x
    EXPECT_NEAR(table["x"][1], 0.3 * std::cos(2 * std::sqrt(2)), 1e-8) << lag;  // the row pushes y alone
  }
}

TEST(Structure, AServoHasTheOrderThatItsParametersGiveIt) {
  for (const char* share : {"a", "max(0, a - 5)"}) {
    const SweepTable table =
        model(fmt::format("param a = 0\ninput F\ncoord x = 0.3, y = 0\nkinetic (x'^2 + y'^2)/2\npotential 5*(x - y)^2\n"
                          "force(on = x, value = F)\nforce(on = y, value = {}*F)\n"
                          "servo(hold = y - 0.1*sin(t), by = F, erugin = 0)",
                          share))
            .sweep({.until = 1, .vary = {{"a", 0, 7, 2}}, .tolerance = 1e-10});
    // The miss is a cubic in t where the input reaches its fourth derivative, and linear where it reaches the second.
    EXPECT_NEAR(table["y"][0], 0.1 * std::sin(1) - 0.1 + 1.5 + 0.1 / 6, 1e-8) << share;
    EXPECT_NEAR(table["y"][1], 0.1 * std::sin(1) - 0.1, 1e-8) << share;
  }
}

TEST(Conservation, ALoadWithAPotentialCountsInTheEnergy) {
  const std::vector<std::pair<std::string, std::string>> loads = {
      {"force(on = P, value = [-k*x, 0])", "k*x^2/2"},
      {"force(on = x, value = -k*(x - l))", "k*(x - l)^2/2"},
      {"force(on = x, value = -k*x + l)", "k*x^2/2 - l*x"},
      {"force(on = x, value = -k*sin(x))", "-k*cos(x)"},
      {"force(on = x, value = k/x^13 - l/x^7)", "k/(12*x^12) - l/(6*x^6)"},
      {"force(on = x, value = k*y)\nforce(on = y, value = k*x)", "-k*x*y"},
      {"force(on = P, value = [l, 0] + cross(P.origin', [0, 0, k]))", "-l*x"},
      {"force(on = P, value = -k*P.origin/norm(P.origin)^3)", "-k/sqrt(x^2 + y^2)"},
      {"force(on = P, value = -k*(norm(P.origin) - l)*unit(P.origin))", "k*(sqrt(x^2 + y^2) - l)^2/2"},
      {"force(on = x, value = -k*x/(1 + x^4))", "k*atan(x^2)/2 - k*pi/8"}};
  for (const auto& [load, potential] : loads) {
    const Check check =
        model("param k = 2, l = 3\ncoord x = 1, y = 1\nparticle P(mass = 2, at = [x, y])\n" + load).check();
    ASSERT_TRUE(check.energy) << load;
    EXPECT_TRUE(same({*check.energy}, {"x'^2 + y'^2 + " + potential})) << load;
  }
}

TEST(Conservation, AFixedForceOnASpinningBodyHasAPotential) {
  const std::string top =
      "attitude e = rotx(0.3)\nbody B(rotate = e, mass = 1, com = [0, 0, 1], inertia = [2, 3, 4])\n";
  const Check pushed = model(top + "force(on = B, value = [0, 0, -5])").check();
  const Check heavy = model(top + "gravity [0, 0, -5]").check();
  ASSERT_TRUE(pushed.energy && heavy.energy);
  EXPECT_EQ(pushed.energy->text, heavy.energy->text);
  EXPECT_FALSE(model(top + "torque(on = B, value = [0, 0, 1])").check().energy);
}

TEST(Conservation, NoLossIsTooSmallOrTooFarToBeSeen) {
  const std::string bob = "coord x = 1, y = 1\nparticle P(mass = 1, at = [x, y])\npotential x^2\n";
  for (const char* load : {"force(on = x, value = -x - 1e-15*x')", "force(on = P, value = [-y, x])",
                           "force(on = P, value = [-y, x]/(x^2 + y^2))", "force(on = x, value = if(y > 9, 1, 0))",
                           "force(on = x, value = -(sqrt((x - 5)^2) + x - 5)*x')",
                           "constraint x = y\nforce(on = x, value = -(sqrt((x - 5)^2) + x - 5)*x')",
                           "constraint x - y = 1e-15*t", "gravity [y, 0]"})
    EXPECT_FALSE(model(bob + load).check().energy) << load;

  const std::string damped =
      "param l = 1, m = 1, tau = 1, zeta = 0.2, c = zeta*m/tau\ncoord x ~ 0.5*l, y ~ -0.9*l\n"
      "particle P(mass = m, at = [x, y])\ngravity [0, -9.81*l/tau^2]\n"
      "spring(from = world, to = P, stiffness = 50*m/tau^2, length = l, damping = c)";
  for (Settings units : {Settings{}, {"l=1e-10", "m=1e-26", "tau=1e-12"}, {"l=1e9", "m=1e24", "tau=1e7"}}) {
    EXPECT_FALSE(model(damped, units).check().energy);
    units.emplace_back("zeta=0");
    EXPECT_TRUE(model(damped, units).check().energy);
  }
}

TEST(Conservation, ABounceChangesWhatItStrikes) {
  const std::string puck = "param r = 0.5\ncoord x = 1, y\nkinetic x'^2 + y'^2\nevent(when = x, action = bounce(r))";
  const Check check = model(puck).check();
  EXPECT_TRUE(check.energy && check.between_bounces);
  EXPECT_TRUE(check.cyclic.at(0).between_bounces);
  EXPECT_FALSE(check.cyclic.at(1).between_bounces);
  EXPECT_TRUE(mentions(to_text(check), {"The energy is conserved only between bounces"}));
  EXPECT_FALSE(model(puck, {"r=1"}).check().between_bounces);
  EXPECT_TRUE(model(replaced(puck, "when = x", "when = x - t"), {"r=1"}).check().between_bounces);
}

}  // namespace
}  // namespace appell::test
