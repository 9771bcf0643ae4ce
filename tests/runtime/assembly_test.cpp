#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "support.h"

namespace appell::test {
namespace {

using std::numbers::pi;

const std::string bead = "coord x, y\nparticle P(mass = 1, at = [x, y])\nconstraint hoop: x^2 + y^2 = 1\n";

TEST(Assembly, GuessesGoToTheNearestState) {
  for (const double distance : {1e-3, 0.5, 30.0, 1e4}) {
    const Evaluation got =
        model(bead, {fmt::format("x~{}", 0.6 * distance), fmt::format("y~{}", -0.8 * distance), "x'~1"}).eval();
    EXPECT_NEAR(got["x"], 0.6, 1e-9) << distance;
    EXPECT_NEAR(got["y"], -0.8, 1e-9) << distance;
    EXPECT_NEAR(got["x'"], 0.64, 1e-9) << distance;
  }
}

TEST(Assembly, ASingularOrSymmetricGuessIsLeft) {
  const Evaluation centre = model(bead).eval();
  EXPECT_NEAR(std::hypot(centre["x"], centre["y"]), 1, 1e-12);
  // From (0, 5) the vertex of the parabola is the locally furthest point; the nearest has y = 4.5.
  EXPECT_NEAR(model("coord x, y ~ 5\nparticle P(mass = 1, at = [x, y])\nconstraint y = x^2").eval()["y"], 4.5, 1e-9);
}

TEST(Assembly, ALoopClosesFromAnyGuessWithoutWrapping) {
  const std::string linkage =
      "coord a, b\nkinetic a'^2 + b'^2\nconstraint 4*[cos(a), sin(a)] + 3*[cos(b), sin(b)] = [5, 0]";
  for (int i = 0; i < 144; ++i) {
    const double a = 10 * pi + (i % 12) * pi / 6, b = std::floor(i / 12.0) * pi / 6;
    const Evaluation got = model(linkage, {fmt::format("a~{}", a), fmt::format("b~{}", b)}).eval();
    EXPECT_NEAR(std::cos(got["a"]), 0.8, 1e-12);  // the triangle 3, 4, 5
    EXPECT_LE(std::max(std::abs(got["a"] - a), std::abs(got["b"] - b)), pi + 1e-9);
  }
}

TEST(Assembly, RoundedInputIsProjectedAndAWorseMissIsAnError) {
  const Evaluation got = model(bead, {"x=0.7071068", "y=0.7071068"}).eval();
  EXPECT_NEAR(got["x"], std::sqrt(0.5), 1e-12);
  EXPECT_TRUE(mentions(error_of([] {
                         model(bead, {"x=0.6", "y=0.9"}).eval();
                       }),
                       {":3:1:", "'hoop'", "0.17", "x = 0.6 and y = 0.9", "y ~ 0.9"}));
  EXPECT_TRUE(mentions(error_of([] { model(bead, {"x=1", "y=0", "x'=1"}).eval(); }), {"'hoop'", "x' = 1"}));
  EXPECT_TRUE(mentions(error_of([] { model(bead + "constraint far: x = 3").eval(); }), {"'hoop'", "'far'"}));
}

TEST(Assembly, ScaleDoesNotMatter) {
  const std::string tiny =
      "param r = 1e-7\ncoord x = 0.6*r, y ~ r\nparticle P(mass = 1e-15, at = [x, y])\nconstraint x^2 + y^2 = r^2";
  EXPECT_NEAR(model(tiny).eval()["y"], 0.8e-7, 1e-19);
  EXPECT_TRUE(mentions(error_of([&] { model(tiny, {"y=r"}).eval(); }), {"held"}));
}

TEST(Assembly, TheOriginDoesNotMatter) {
  const std::string far =
      "coord x = 6400000.6, y ~ -1\nparticle P(mass = 1, at = [x, y])\nconstraint (x - 6.4e6)^2 + y^2 = 1";
  EXPECT_NEAR(model(far).eval()["y"], -0.8, 1e-8);
  EXPECT_TRUE(mentions(error_of([&] { model(far, {"y=-0.799"}).eval(); }), {"x = 6400000.6", "held"}));
}

TEST(Assembly, SpeedsAndAttitudesTakePart) {
  const Evaluation sleigh = example("chaplygin_sleigh", {"u~3"}).eval();
  EXPECT_NEAR(sleigh["x'"], 3 * std::cos(0.3), 1e-12);
  const Evaluation tilted =
      model("attitude e ~ rotx(0.1)\nbody B(mass = 1, inertia = 1, rotate = e)\nconstraint B.z.z = 0.5").eval();
  EXPECT_NEAR(tilted["e.q1"], 0.5, 1e-9);  // 60 degrees about the same axis
}

}  // namespace
}  // namespace appell::test
