#include <fmt/format.h>

#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

const std::string hanging = R"(param m = 2, l = 1.5, g = 9.81, F = 7
coord x ~ 0.1, y ~ -1
particle bob(mass = m, at = [x, y])
gravity [0, -g]
force(on = bob, value = [F, 0])
constraint rod: x^2 + y^2 = l^2
output tension = 2*l*rod.multiplier
)";

std::vector<Expression> formula(const EquilibriumFormulas& formulas, const std::string& name) {
  for (const Statement& each : formulas.values) {
    if (each.name.text == name) return each.value.rows[0];
  }
  return {};
}

// Oracle: the triangle of forces.
TEST(Equilibrium, ARodLinesUpWithItsLoad) {
  const double load = std::hypot(7, 2 * 9.81);
  const Equilibrium below = model(hanging).equilibrium(), above = model(hanging, {"y~1"}).equilibrium();
  EXPECT_NEAR(below.values["x"], 1.5 * 7 / load, 1e-13);
  EXPECT_NEAR(below.values["tension"], load, 1e-12);
  EXPECT_EQ(below.values["x''"], 0);
  EXPECT_EQ(below.stability, Stability::stable);
  EXPECT_NEAR(above.values["tension"], -load, 1e-12);
  EXPECT_EQ(above.stability, Stability::unstable);
}

TEST(Equilibrium, SolvesForLoadsMassesAndLengths) {
  EXPECT_NEAR(model(hanging, {"x=0.9"}).equilibrium({"F"}).values["F"], 2 * 9.81 * 0.9 / 1.2, 1e-12);
  EXPECT_NEAR(model(hanging, {"x=0.9"}).equilibrium({"m"}).values["m"], 7 * 1.2 / 0.9 / 9.81, 1e-12);
  const Equilibrium sized = model(hanging, {"x=0.3", "y=-0.4"}).equilibrium({"F", "l"});
  EXPECT_NEAR(sized.values["l"], 0.5, 1e-12);
  EXPECT_NEAR(sized.values["F"], 2 * 9.81 * 0.75, 1e-12);
  EXPECT_TRUE(mentions(error_of([] { model(hanging, {"x=-0.9"}).equilibrium({"m"}); }, Error::Kind::computation),
                       {"mass", "bob"}));
}

TEST(Equilibrium, GivesFormulas) {
  EXPECT_TRUE(same(formula(example("lever_press").equilibrium_formulas({"FC"}), "FC"), {"FA*l*cos(theta)^2/d"}));
  const EquilibriumFormulas springs =
      model("param a, b, F\ncoord x, y\npotential a*x^2/2 + b*(y - x)^2/2\nforce(on = y, value = F)")
          .equilibrium_formulas();
  EXPECT_TRUE(same(formula(springs, "y"), {"F/a + F/b"}));
  EXPECT_TRUE(springs.conditions.empty());
  const EquilibriumFormulas swing =
      model("param k, M\ncoord q\npotential -k*cos(q)\nforce(on = q, value = M)").equilibrium_formulas();
  EXPECT_TRUE(same(swing.conditions, {"k*sin(q) - M"}));
  EXPECT_TRUE(mentions(error_of([] { model("param a\ncoord q = 1\npotential q*sin(a)").equilibrium_formulas({"a"}); }),
                       {"linear", "a"}));
}

// Oracle: cos θ = g/(R Ω²), which is stable above the critical spin, where the bottom is not.
TEST(Equilibrium, ASteadySpinGivesTheRelativeEquilibrium) {
  const Equilibrium side = example("bead_on_spinning_hoop", {"theta~1"}).equilibrium();
  EXPECT_NEAR(std::cos(side.values["theta"]), 9.81 / (0.5 * 36), 1e-13);
  EXPECT_EQ(side.stability, Stability::stable);
  EXPECT_EQ(example("bead_on_spinning_hoop", {"theta~0.01"}).equilibrium().stability, Stability::unstable);
}

TEST(Equilibrium, JudgesStabilityWithNoMass) {
  const auto verdict = [](const std::string& loads) {
    return model("coord x ~ 0.1, y ~ 0.2\n" + loads).equilibrium().stability;
  };
  EXPECT_EQ(verdict("potential x^2 + x*y + y^2"), Stability::stable);
  EXPECT_EQ(verdict("potential x^2 + 3*x*y + y^2"), Stability::unstable);
  EXPECT_EQ(verdict("potential (x - y)^2"), Stability::neutral);
  EXPECT_EQ(verdict("potential x^2 - y^2/2\nconstraint x = y"), Stability::stable);
  EXPECT_EQ(verdict("potential x^2 + y^2\nforce(on = x, value = y)"), Stability::unknown);
}

TEST(Equilibrium, HandlesAttitudesStatesServosAndScales) {
  const Equilibrium hung = model(
                               "attitude e ~ rotx(0.4)\nbody B(rotate = e, mass = 2, com = [0.3, 0, -0.4], inertia = "
                               "1)\ngravity [0, 0, -10]\noutput c = B.com, R = B.reaction")
                               .equilibrium();
  EXPECT_NEAR(hung.values["c.z"], -0.5, 1e-13);
  EXPECT_NEAR(hung.values["R.z"], 20, 1e-12);
  EXPECT_EQ(hung.stability, Stability::neutral);  // it may turn about the vertical
  const std::string lifted = "coord y\nparticle P(mass = 2, at = [0, y])\ngravity [0, -10]\n";
  EXPECT_NEAR(
      model(lifted + "state z ~ 0\node z' = 3 - y\nforce(on = y, value = 4*z - 9*y - 9*y')").equilibrium().values["z"],
      47.0 / 4, 1e-12);
  EXPECT_NEAR(
      model(lifted + "input F\nforce(on = y, value = F - y)\nservo(hold = y - 3, by = F)").equilibrium().values["F"],
      23, 1e-12);
  EXPECT_NEAR(model(lifted + "potential 1e13*y^2").equilibrium().values["y"], -1e-12, 1e-26);
  EXPECT_NEAR(model("coord x ~ 0.3\npotential x^4").equilibrium().values["x"], 0, 1e-9);
}

// Oracle: the bottom of the Lennard-Jones well is at 2^(1/6) σ.
TEST(Equilibrium, FindsAWellOfAtomicSize) {
  const std::string pair = "param s = 3.4e-10\ncoord r\nkinetic 3.3e-26*r'^2/2\npotential 6.6e-21*((s/r)^12 - (s/r)^6)";
  for (const char* guess : {"r~2e-10", "r~4.5e-10", "r~7e-10"}) {
    const Equilibrium rest = model(pair, {guess}).equilibrium();
    EXPECT_NEAR(rest.values["r"] / 3.4e-10, std::pow(2, 1.0 / 6), 1e-13) << guess;
    EXPECT_EQ(rest.stability, Stability::stable) << guess;
  }
}

TEST(Equilibrium, AHeldPositionIsJudgedAlikeFarFromTheOrigin) {
  const std::string spring = "param x0 = 1e6\ncoord x\nkinetic x'^2\npotential 50*(x - x0)^2";
  for (const char* held : {"x=x0+0.5", "x=1000000.5", "x=1000001"})
    EXPECT_TRUE(
        mentions(error_of([&] { model(spring, {held}).equilibrium(); }, Error::Kind::computation), {"x is held"}));
  EXPECT_EQ(model(spring, {"x0=1/3", "x=0.3333333"}).equilibrium().stability, Stability::stable);
}

// Oracle: with two links, 2 EA (1/cos α − 1) sin α is the weight, and the sag is tan α.
TEST(Equilibrium, ACableSagsFromAStraightGuess) {
  const std::string cable = R"(param EA
coord x ~ 1, y ~ 0
particle P(mass = 1, at = [x, y])
frame post(at = [2, 0])
spring(from = world, to = P, stiffness = EA, length = 1)
spring(from = P, to = post, stiffness = EA, length = 1)
gravity [0, -10]
)";
  for (const double angle : {0.5, 1e-2, 2e-4}) {
    const double stretch = 2 * std::pow(std::sin(angle / 2), 2) / std::cos(angle);
    const Equilibrium rest = model(cable, {fmt::format("EA={}", 5 / (stretch * std::sin(angle)))}).equilibrium();
    EXPECT_NEAR(rest.values["y"] / std::tan(angle), -1, 1e-7) << angle;
    EXPECT_EQ(rest.stability, Stability::stable) << angle;
  }
}

// Oracle: Lagrange's fourth point makes an equilateral triangle with the two bodies.
TEST(Equilibrium, FollowsACurvedAndNearlyLevelValley) {
  const Equilibrium rest = model(R"(param mu = 3e-6
coord x ~ 0.3, y ~ 0.9
particle probe(mass = 1, at = rotz(t)*[x, y])
potential -(1 - mu)/norm([x + mu, y]) - mu/norm([x - 1 + mu, y])
)")
                               .equilibrium();
  EXPECT_NEAR(rest.values["x"], 0.5 - 3e-6, 1e-9);
  EXPECT_NEAR(rest.values["y"], std::sqrt(0.75), 1e-9);
  EXPECT_EQ(rest.stability, Stability::stable);
}

TEST(Equilibrium, ReachesAMultipleRootAndTheFootOfARoot) {
  EXPECT_NEAR(model("coord x ~ 0.3, y ~ 1\npotential x^4 + y^2").equilibrium().values["x"], 0, 1e-9);
  const std::string dashpot =
      "coord x\nstate p\nkinetic 10*x'^2\npotential 1e4*x^2 + 200*x\nforce(on = x, value = p/1000)\n"
      "ode p' = -1e10*x' - 2e6*sign(p)*sqrt(abs(p))";
  for (const char* guess : {"p~0", "p~5"}) {
    const Equilibrium rest = model(dashpot, {guess}).equilibrium();
    EXPECT_NEAR(rest.values["x"], -0.01, 1e-14) << guess;
    EXPECT_EQ(rest.values["p"], 0) << guess;
    EXPECT_EQ(rest.stability, Stability::unknown) << guess;
  }
}

TEST(Equilibrium, AVerdictIsProvedOrWithheld) {
  const auto verdict = [](const std::string& text) { return model(text).equilibrium().stability; };
  const std::string one = "coord x\nkinetic x'^2/2\n", two = "coord x, y\nkinetic (x'^2 + y'^2)/2\n";
  EXPECT_EQ(verdict(one + "potential -x^2/2\ndissipation 1e10*x'^2"), Stability::unstable);
  EXPECT_EQ(verdict(one + "potential x^2/2\ndissipation 1e10*x'^2"), Stability::stable);
  EXPECT_EQ(verdict("coord x, a\npotential 1e20*x^2 + cos(a)"), Stability::unstable);
  EXPECT_EQ(verdict("coord x, a\npotential 1e11*(x - a)^2 - cos(a)"), Stability::stable);
  // y = cos t drives x as t sin t, however weakly; like oscillators that act on each other only beat.
  EXPECT_EQ(verdict(two + "potential (x^2 + y^2)/2\nforce(on = x, value = 1e-12*y)"), Stability::unstable);
  EXPECT_EQ(
      verdict(two + "potential (x^2 + y^2)/2\nforce(on = x, value = (x + y)/2)\nforce(on = y, value = -(x + y)/2)"),
      Stability::unstable);
  EXPECT_EQ(verdict(two + "potential (x^2 + y^2)/2 + 1e-12*x*y"), Stability::stable);
  EXPECT_EQ(verdict(one + "potential (1 + sin(2*t)/5)*x^2/2"), Stability::unknown);
  EXPECT_EQ(verdict(one + "potential if(t < 500, 1, -1)*x^2"), Stability::unknown);
  EXPECT_EQ(verdict("coord x\npotential (1 + 2*sin(t))*x^2"), Stability::unknown);
  EXPECT_EQ(verdict("coord a ~ 1\nkinetic a'^2\npotential -cos(a) - a"), Stability::unknown);  // sin a = 1, twice
}

TEST(Equilibrium, SaysWhyThereIsNone) {
  const auto failure = [](const std::string& text) {
    return error_of([&] { model(text).equilibrium(); }, Error::Kind::computation);
  };
  EXPECT_TRUE(mentions(failure("coord x, y\npotential x^2 + y"), {"y stays unbalanced"}));
  EXPECT_TRUE(mentions(failure("coord x\npotential exp(x)"), {"x stays unbalanced"}));
  EXPECT_TRUE(mentions(failure("coord r ~ 1\npotential -1/r"), {"r stays unbalanced"}));
  EXPECT_TRUE(mentions(failure("coord x = 1\npotential x^2"), {"x is held", "--for"}));
  EXPECT_TRUE(mentions(error_of([] {
                         example("lever_press").equilibrium({"FA", "FC"});
                       }),
                       {"does not determine FA and FC"}));
  EXPECT_TRUE(mentions(error_of([] { example("lever_press").equilibrium({"Fc"}); }), {"Fc", "no parameter"}));
}

}  // namespace
}  // namespace appell::test
