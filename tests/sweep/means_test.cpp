// Means over time, against integrals by hand.
#include <cmath>
#include <numbers>

#include "support.h"

namespace appell::test {
namespace {

TEST(Means, OfASineFromAnInstantOnAndInEitherDirection) {
  for (const double way : {1.0, -1.0}) {  // lanes, and the scalar path
    const SweepTable table = model("param w\ncoord x = 0\ninitial x' = w\nkinetic x'^2/2\npotential w^2*x^2/2\n")
                                 .sweep({.until = 5 * way,
                                         .vary = {{"w", 1, 9, 9}},
                                         .max = {"t"},
                                         .min = {"t"},
                                         .mean = {"x"},
                                         .rms = {"x"},
                                         .after = 1.3 * way,
                                         .tolerance = 1e-11});
    EXPECT_EQ(table.summary.on_lanes, way > 0 ? 9 : 0);
    for (int i = 0; i < 9; ++i) {
      const double w = 1 + i;
      EXPECT_NEAR(table["mean.x"][i], way * (std::cos(1.3 * w) - std::cos(5 * w)) / (3.7 * w), 1e-9);
      EXPECT_NEAR(table["rms.x"][i], std::sqrt(0.5 - (std::sin(10 * w) - std::sin(2.6 * w)) / (4 * 3.7 * w)), 1e-9);
      EXPECT_EQ(table[way > 0 ? "min.t" : "max.t"][i], 1.3 * way);
    }
  }
}

TEST(Means, NoPulseOrJumpHidesInAStep) {
  const SweepTable table =
      model(
          "param d\ncoord x = 0\ninitial x' = 1\nkinetic x'^2/2\nforce(on = x, value = -x)\n"
          "output cap = max(0, x - cos(d)), on = if(x > cos(d), 1, 0), late = if(x'' < -cos(1), 1, 0)\n")
          .sweep({.until = std::numbers::pi,
                  .vary = {{"d", 0.001, 0.5, 2}},
                  .mean = {"cap", "on", "late"},
                  .tolerance = 1e-12});
  for (int i = 0; i < 2; ++i) {
    const double d = table["set.d"][i];
    EXPECT_NEAR(table["mean.cap"][i] / (2 * (std::sin(d) - d * std::cos(d)) / std::numbers::pi), 1,
                1e-4);  // its height is 5e-7
    EXPECT_NEAR(table["mean.on"][i], 2 * d / std::numbers::pi, 1e-8);
    EXPECT_NEAR(table["mean.late"][i], 2 / std::numbers::pi, 1e-9);
  }
}

TEST(Means, TheyGoAcrossBouncesAndEndWithTheRun) {
  const std::string ball = "param h\ncoord y = h\nparticle P(mass = 1, at = [0, y])\ngravity [0, -2]\n";
  const SweepTable bouncing = model(ball + "event(when = y, action = bounce(1))\n")
                                  .sweep({.until = 6, .vary = {{"h", 1, 4, 2}}, .mean = {"y"}});
  EXPECT_NEAR(bouncing["mean.y"][0], 2.0 / 3, 1e-6);
  EXPECT_NEAR(bouncing["mean.y"][1], 8.0 / 3, 1e-6);

  const SweepTable stopped =
      model(ball + "event(when = y, action = stop)\n")
          .sweep({.until = 6, .vary = {{"h", 1, 4, 2}}, .max = {"y"}, .mean = {"y'"}, .after = 1.5});
  EXPECT_EQ(stopped.status[0], "ok");
  EXPECT_TRUE(std::isnan(stopped["mean.y'"][0]) && std::isnan(stopped["max.y"][0]));
  EXPECT_NEAR(stopped["mean.y'"][1], -3.5, 1e-8);
  EXPECT_NEAR(stopped["max.y"][1], 1.75, 1e-8);
}

TEST(Means, APoleIsAFailureAndANarrowPeakIsNot) {
  const SweepTable table = model("param d\ncoord x = 0\ninitial x' = 1\nkinetic x'^2/2\noutput p = 1/(x - d)\n")
                               .sweep({.until = 2, .vary = {{"d", -1e-6, 1.0 / 3, 2}}, .mean = {"p"}});
  EXPECT_NEAR(table["mean.p"][0], std::log(2e6 + 1) / 2, 1e-6);
  EXPECT_TRUE(mentions(table.status[1], {"without bound"}));
}

TEST(Means, AStiffRunHasItsMeanForce) {
  // The force is the rate of the momentum, and v follows sin(t) to 1/c.
  const SweepTable table =
      model("param c\ncoord x = 0\nkinetic x'^2/2\nforce(on = x, value = c*(sin(t) - x'))\noutput a = x''\n")
          .sweep({.until = 20, .vary = {{"c", 1e5, 1e7, 2}}, .mean = {"a"}, .rms = {"a"}});
  for (int i = 0; i < 2; ++i) {
    EXPECT_NEAR(table["mean.a"][i], std::sin(20) / 20, 1e-4);
    EXPECT_NEAR(table["rms.a"][i], std::sqrt(0.5 + std::sin(40) / 80), 1e-4);
  }
}

}  // namespace
}  // namespace appell::test
