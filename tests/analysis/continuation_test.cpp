// `equilibrium --vary`, against closed forms.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "support.h"

namespace appell::test {
namespace {

/// Its load is k (x³ − x), which turns back at F = 2 k/√27.
constexpr const char* shallow_arch =
    "param F = 0, k = 1, s = 1, o = 0\ncoord x ~ o - s\nparticle P(mass = 1, at = [x, 0])\nlet u = (x - o)/s\n"
    "force(on = x, value = F - k*(u^3 - u))\n";
/// A rigid column on a spring, with the crookedness e: P sin(a) = a − e.
constexpr const char* sprung_column =
    "param P = 0, e = 0\ncoord a ~ 0\nparticle top(mass = 1, at = [sin(a), cos(a)])\npotential (a - e)^2/2 + "
    "P*cos(a)\n";

TEST(Continuation, ALinkageKeepsItsAssemblyThroughWholeTurnsInFewSteps) {
  // A drag link: both cranks go round. The guesses are good only at h = 0.
  const std::string text =
      "param h = 0\ncoord a ~ 0, b ~ -1\nlet A = 3*[cos(a), sin(a)], B = [1, 0] + 4*[cos(b), sin(b)]\n"
      "constraint drive: a = h\nconstraint rod: dot(A - B, A - B) = 3.5^2\n";
  const EquilibriumCurve curve = model(text).equilibrium_curve({"h", 3, 3 + 4 * std::numbers::pi, 3});
  const double x = 3 * std::cos(3) - 1, y = 3 * std::sin(3), d = std::hypot(x, y);
  const double first = std::atan2(y, x) - std::acos((16 + d * d - 3.5 * 3.5) / (8 * d));
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(curve["b"][i], first + 2 * std::numbers::pi * i, 1e-10);
}

TEST(Continuation, ACrookedColumnBucklesToItsOwnSideAndAStraightOneStaysStraight) {
  for (const char* crookedness : {"e=1e-2", "e=1e-8"}) {
    const EquilibriumCurve bent =
        model(sprung_column, {crookedness}).equilibrium_curve({"P", 0, std::numbers::pi / 2, 2});
    EXPECT_NEAR(bent["a"][1], std::numbers::pi / 2 + std::stod(crookedness + 2), 1e-4);
    EXPECT_EQ(bent.stability[1], Stability::stable);
  }
  const EquilibriumCurve straight = model(sprung_column).equilibrium_curve({"P", 0.5, 1.5, 2});
  EXPECT_EQ(straight["a"], (std::vector<double>{0, 0}));
  EXPECT_EQ(straight.stability, (std::vector{Stability::stable, Stability::unstable}));
}

TEST(Continuation, ABranchThatSnapsThroughEndsThereInAnyUnits) {
  for (const Settings& units : {Settings{}, {"s=1e-6"}, {"s=1e3", "o=1e7"}}) {
    EquilibriumCurve rows;
    const std::string said = error_of(
        [&] {
          model(shallow_arch, units).equilibrium_curve({"F", -6, 6, 3}, {}, rows);
        },
        Error::Kind::computation);
    EXPECT_TRUE(mentions(said, {"at F = 6", "ends at F = 0.3849"}));
    EXPECT_EQ(rows["set.F"], (std::vector<double>{-6, 0}));
  }
}

TEST(Continuation, AHeldPositionGivesTheLoadAlongTheWholeCurve) {
  const EquilibriumCurve curve = model(shallow_arch, {"k=7"}).equilibrium_curve({"x", -2, 2, 5}, {{"F"}});
  EXPECT_EQ(curve.names, (Settings{"set.x", "F", "x"}));
  for (int i = 0; i < 5; ++i) {
    EXPECT_NEAR(curve["F"][i], 7 * (std::pow(i - 2, 3) - (i - 2)), 1e-11);
    EXPECT_EQ(curve.stability[i], i == 2 ? Stability::unstable : Stability::stable);
  }
}

TEST(Continuation, ALoadMayPassThroughInfinityBetweenTwoRows) {
  const EquilibriumCurve curve =
      model("param F\ncoord a = 1\npotential 2*a + F*cos(a)\n").equilibrium_curve({"a", 1, 5, 3}, {{"F"}});
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(curve["F"][i], 2 / std::sin(1 + 2 * i), 1e-10);
}

TEST(Continuation, ItPassesCornersFreePlayAndASlackString) {
  const auto along = [](const std::string& spring) {
    return model("param F = -8\ncoord x ~ -1\nforce(on = x, value = F - (" + spring + "))\n")
        .equilibrium_curve({"F", -8, 8, 2})["x"][1];
  };
  EXPECT_NEAR(along("x + 99*max(0, x - 1)"), 1.07, 1e-12);
  EXPECT_NEAR(along("max(0, x - 1) + min(0, x + 1)"), 9, 1e-12);
  EXPECT_NEAR(along("x^3"), 2, 1e-12);
}

TEST(Continuation, ItFollowsAnAttitudeAndRedundantConstraints) {
  const EquilibriumCurve hung =
      model(
          "param F = 0\nattitude e\nbody B(rotate = e, mass = 1, com = [0, 0, -1], inertia = [1, 1, 1])\n"
          "gravity [0, 0, -10]\nforce(on = B, at = B.point([0, 0, -1]), value = [F, 0, 0])\noutput down = -B.z\n")
          .equilibrium_curve({"F", 10, -30, 2});
  EXPECT_NEAR(hung["down.x"][0], std::sqrt(0.5), 1e-10);
  EXPECT_NEAR(hung["down.x"][1], -3 / std::sqrt(10), 1e-10);

  const EquilibriumCurve swing =
      model(
          "param F = 0\ncoord x ~ 0, y ~ -1, p ~ 0\npotential 10*y - F*x\nlet u = [cos(p), sin(p)]\n"
          "constraint norm([x, y]) = 1\nconstraint norm([x - 1, y] + u) = 1\nconstraint norm([x - 2, y] + 2*u) = 1\n")
          .equilibrium_curve({"F", 0, 10, 2});
  EXPECT_NEAR(swing["x"][1], std::sqrt(0.5), 1e-9);
}

TEST(Continuation, WhatCannotBeFollowedIsRefused) {
  EXPECT_TRUE(mentions(error_of([] {
                         model("const n = 1\ncoord x\npotential (x - n)^2").equilibrium_curve({"n", 1, 2, 2});
                       }),
                       {"'n' is a const", "param"}));
  EXPECT_TRUE(mentions(error_of([] {
                         model(sprung_column).equilibrium_curve({"P", 1, 2, 2}, {{"P"}});
                       }),
                       {"both varied"}));
}

TEST(Continuation, TheProgramKeepsTheRowsBeforeAFailure) {
  const Scratch here;
  here.write("m.mech", shallow_arch);
  const Scratch::Result csv = here.run("appell equilibrium m.mech --vary F=-6:6:3");
  EXPECT_EQ(csv.status, 1);
  EXPECT_TRUE(csv.out.starts_with("set.F,x,system.stability\n-6,"));
  EXPECT_EQ(std::ranges::count(csv.out, '\n'), 3);
  const auto json = nlohmann::json::parse(here.run("appell equilibrium m.mech --vary F=0:-6:2 --format json").out);
  EXPECT_NEAR(json["x"][1], -2, 1e-12);
  EXPECT_EQ(json["set.F"][1], -6);
  EXPECT_EQ(here.run("appell equilibrium m.mech --format csv").status, 2);
}

}  // namespace
}  // namespace appell::test
