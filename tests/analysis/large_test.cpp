// Models that the sparse solvers take, against closed forms.
#include <cmath>
#include <numbers>

#include "support.h"

namespace appell::test {
namespace {

using std::numbers::pi;

/// Beads on a taut string, each held on a rail of its own by a constraint that is stated `copies` times.
constexpr const char* beads = R"(
const n = 120, copies = 1
param k = 50, m = 2, ends = 1, far = 0
for i in 1..n
  coord x[i] ~ far + i, y[i] ~ 0
  particle P[i](mass = m, at = [x[i], y[i]])
  for c in 1..copies
    constraint rail[i][c]: c*(x[i] - far - i) = 0
  end
end
potential k/2*(sum(i, 2, n, (y[i] - y[i - 1])^2) + ends*(y[1]^2 + y[n]^2))
force(on = P[7], value = [10, 0])
output held = rail[7][copies].multiplier
)";

TEST(LargeModels, TheSlowestModesOfAStringAreThoseOfItsSines) {
  for (const Settings& set : {Settings{}, Settings{"copies=2", "far=1e5"}}) {
    const Linearization linear = model(beads, set).linearize({.slowest = 3});
    ASSERT_EQ(linear.modes.size(), 3U);
    for (int j = 1; j <= 3; ++j) EXPECT_NEAR(linear.modes[j - 1].frequency, 10 * std::sin(j * pi / 242), 1e-8);
    EXPECT_NEAR(std::abs(linear.modes[0].shape[2 * 29 + 1]), std::sin(30 * pi / 121) / std::sin(60 * pi / 121), 1e-6);
    EXPECT_TRUE(linear.steady);
    EXPECT_EQ(linear.growing, 0);
  }
}

TEST(LargeModels, ZerosAreNotCountedAmongTheSlowestModesInAnyUnitOfTime) {
  for (const auto& [set, pace] : {std::pair("k=50", 1.0), {"k=50e12", 1e6}, {"k=50e-12", 1e-6}}) {
    const Linearization linear = model(beads, {"ends=0", set}).linearize({.slowest = 2});
    ASSERT_EQ(linear.modes.size(), 2U);
    for (int j = 1; j <= 2; ++j) EXPECT_NEAR(linear.modes[j - 1].frequency / pace, 10 * std::sin(j * pi / 240), 1e-7);
  }
}

TEST(LargeModels, AGrowingModeIsFoundAndTheEnergyGivesTheVerdict) {
  EXPECT_EQ(model(beads).equilibrium().stability, Stability::stable);
  EXPECT_EQ(model(beads, {"k=-50"}).equilibrium().stability, Stability::unstable);
  EXPECT_EQ(model(beads, {"ends=0"}).equilibrium().stability, Stability::neutral);
  EXPECT_EQ(model(std::string(beads) + "force(on = y[3], value = y[3]')").equilibrium().stability, Stability::unstable);
  const Linearization linear = model(beads, {"k=-50"}).linearize({.slowest = 2});
  EXPECT_EQ(linear.growing, 1);
  EXPECT_NEAR(linear.modes[0].frequency, 10 * std::sin(pi / 242), 1e-8);
  EXPECT_FALSE(model(beads, {"y[5]=0.1"}).linearize({.slowest = 1}).steady);
}

TEST(LargeModels, RedundantRowsShareTheirLoadByLeastNorm) {
  // λ₁ + 2λ₂ = 10 is least at (2, 4).
  Model doubled = model(beads, {"copies=2"});
  EXPECT_NEAR(doubled.eval()["held"], 4, 1e-10);
  EXPECT_NEAR(doubled.equilibrium().values["held"], 4, 1e-10);
}

TEST(LargeModels, ATrussHasTheForcesOfTheMethodOfSections) {
  Model truss = example("truss", {"bays=100", "m=1", "g=0"});
  const double moment = 100000.0 * 400 / 4;
  EXPECT_NEAR(truss.equilibrium().values["top"], -moment / 3, 1e-8 * moment);
  EXPECT_NEAR(truss.eval()["top"], -moment / 3, 1e-8 * moment);
  const Check check = truss.check();
  EXPECT_TRUE(check.agree() && check.freedoms == 0 && check.redundant == 0);
  EXPECT_TRUE(mentions(to_text(check), {"too large", "kane"}));
}

TEST(LargeModels, TheWorkOfAnEvaluationGrowsAsTheConstraints) {
  const auto work = [](const char* size) { return example("double_four_bar", {size}).stats().operations; };
  EXPECT_LT(work("n=300"), 11 * work("n=30"));
}

TEST(LargeModels, AWholeLinearModelIsRefusedPastItsLimit) {
  EXPECT_TRUE(mentions(error_of([] { model(beads, {"n=800"}).linearize(); }), {"limit", "--slowest"}));
}

}  // namespace
}  // namespace appell::test
