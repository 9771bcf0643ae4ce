// Starts at a singular position, against the closed form on the branch.
#include <fmt/core.h>

#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

/// On the branch b = 0, c = a: (5/3) m l² a'' = T − 2 m g l cos a. Lengths, masses and times have units L, M and S.
const char* const parallelogram = R"(
param L = 1, M = 1, S = 1, a0 = 0, w = 1, torque = 5, X = 0
let g = 9.81*L/S^2
coord a = a0, b = 0, c = a0
initial a' = w/S, b' = 0, c' = w/S
body left(at = [X, 0], rotate = rotz(a), mass = M, shape = rod([0, 0], [L, 0]))
body right(at = [X + 2*L, 0], rotate = rotz(c), mass = M, shape = rod([0, 0], [L, 0]))
body coupler(at = left.point([L, 0]), rotate = rotz(b), mass = M, shape = rod([0, 0], [2*L, 0]))
constraint pin: coupler.point([2*L, 0]) = right.point([L, 0])
gravity [0, -g]
force(on = a, value = torque*M*L^2/S^2)
)";

TEST(BranchLimit, AStartInMotionHasTheAccelerationsOfItsBranch) {
  for (const Settings& set : std::vector<Settings>{{}, {"w=-30"}, {"w=1e-4"}, {"L=1e-6", "M=1e9"}, {"X=1000"}}) {
    std::string said;
    const Evaluation got = noted_model(parallelogram, said, set).eval();
    EXPECT_NEAR(got["a''"], -8.772, 1e-7);
    EXPECT_NEAR(got["b''"], 0, 1e-7);
    EXPECT_NEAR(got["c''"], -8.772, 1e-7);
    EXPECT_EQ(said, "");
  }
  EXPECT_NEAR(model(parallelogram, {"S=1e-9"}).eval()["c''"], -8.772e18, 1e11);
  EXPECT_NEAR(model(parallelogram).eval({"kane"})["c''"], -8.772, 1e-7);
}

TEST(BranchLimit, SoHasAStartThatIsSingularToFiveDigits) {
  EXPECT_NEAR(model(parallelogram, {"a0=3.1416"}).eval()["c''"], 0.6 * (5 + 2 * gravity), 1e-7);
}

TEST(BranchLimit, TheRunKeepsItsBranchAndItsEnergy) {
  const Trajectory run = model(parallelogram, {"w=3"}).simulate({0.2, 0.1, 1e-9});
  const double a = run["a"].back(), w = run["a'"].back();
  EXPECT_NEAR(run["b"].back(), 0, 1e-7);
  EXPECT_NEAR(5 * (w * w - 9) / 6, 5 * a - 2 * gravity * std::sin(a), 1e-6);
}

// The coupler does not turn, so the pin carries half of its weight and inertia: λy = −m (g + l a'')/2. The moment on
// the right crank asks for λy = m l a''/3 + m g/2 + λx tan a, so λx has a pole unless a'' = −6 g/(5 l), which is T = 0.
TEST(BranchLimit, AForceHasItsLimitOrIsAnError) {
  const std::string text = parallelogram;
  EXPECT_NEAR(model(text + "output across = pin.multiplier.y").eval()["across"], -(gravity - 8.772) / 2, 1e-6);
  EXPECT_TRUE(mentions(error_of([&] { model(text + "output along = pin.multiplier.x").eval(); }),
                       {"'along'", "singular position"}));
  // With no pole, it is half of what bends the coupler's path.
  EXPECT_NEAR(model(text + "output along = pin.multiplier.x", {"torque=0", "w=2"}).eval()["along"], 2, 1e-6);
}

// Two lines cross, and a particle that slides along one feels only the part of the force that is along it.
TEST(BranchLimit, ARowThatVanishesWhole) {
  const std::string text =
      "coord x = 0, y = 0\nparticle P(mass = 1, at = [x, y])\nconstraint x^2 = y^2\ngravity [1, -3]\n";
  EXPECT_NEAR(model(text, {"x'=1", "y'=-1"}).eval()["x''"], 2, 1e-9);
  EXPECT_TRUE(mentions(error_of([&] { model(text).eval(); }), {"singular"}));
}

TEST(BranchLimit, ThereIsNoLinearModel) {
  EXPECT_TRUE(mentions(error_of([] { model(parallelogram).linearize({}); }), {"'pin'", "singular", "linear model"}));
}

TEST(BranchLimit, AMotionElsewhereChoosesNoBranch) {
  const std::string text = std::string(parallelogram) + "coord z\ninitial z' = 1\nkinetic z'^2";
  EXPECT_TRUE(mentions(error_of([&] { model(text, {"w=0"}).eval(); }), {"'pin'", "singular"}));
}

}  // namespace
}  // namespace appell::test
