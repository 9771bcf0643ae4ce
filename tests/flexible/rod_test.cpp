// Rods of elements, against the elastica, the helix, the catenary and the theory of beams.
#include <cmath>
#include <numbers>

#include "support.h"

namespace appell::test {
namespace {

using std::numbers::pi;

constexpr const char* cantilever = R"(
const n = 20
param L = 1, EI = 1, F = 0, side = 0, far = 0
beam B(at = [far, 0], length = L, density = 1, EIz = EI, elements = n)
force(on = B.tip, value = [-F, side])
output x = B.deflection.x, y = B.deflection.y, slope = atan2(B.tip.x.y, B.tip.x.x), moment = B.reaction_torque.z
)";

TEST(Rod, ABuckledColumnIsEulersElasticaOnTheSideThatItIsPushedTo) {
  // With k = sin(slope/2): F = K(k)² EI/L², the tip is 2k/K(k) aside, and 2E(k)/K(k) − 1 along.
  const double k = std::sin(1.0), K = std::comp_ellint_1(k), E = std::comp_ellint_2(k);
  for (const auto& [L, EI, far, sign] : {std::tuple(1.0, 1.0, 0.0, 1.0), {2e-3, 5e-9, 100.0, -1.0}}) {
    const double F = K * K * EI / (L * L);
    const auto set = [](const std::string& name, double value) { return name + "=" + testing::PrintToString(value); };
    const Equilibrium rest =
        model(cantilever, {set("L", L), set("EI", EI), set("far", far), set("F", F), set("side", 1e-6 * sign * F)})
            .equilibrium();
    EXPECT_NEAR(rest.values["slope"], 2 * sign, 2e-3);
    EXPECT_NEAR(rest.values["y"] / L, sign * 2 * k / K, 2e-3);
    EXPECT_NEAR(rest.values["x"] / L, 2 * E / K - 2, 2e-3);
    EXPECT_NEAR(rest.values["moment"] / (F * L), -sign * 2 * k / K, 2e-3);
    EXPECT_EQ(rest.stability, Stability::stable);
  }
}

TEST(Rod, APerfectColumnStaysStraightAndLosesItsStabilityAtEulersLoad) {
  for (const char* size : {"n=20", "n=80"}) {
    EXPECT_EQ(model(cantilever, {size, "F=0.99*pi^2/4"}).equilibrium().stability, Stability::stable);
    const Equilibrium past = model(cantilever, {size, "F=1.01*pi^2/4"}).equilibrium();
    EXPECT_EQ(past.stability, Stability::unstable);
    EXPECT_EQ(past.values["y"], 0);
  }
}

TEST(Rod, AMomentCoilsARoundRodIntoAHelixWithAnErrorOfSecondOrder) {
  // The tangent turns about the moment at the rate |M|/EI, whatever GJ is.
  const std::string text = R"(
const n = 8
beam B(length = 1, density = 1, EIy = 1, EIz = 1, GJ = 0.7, EA = 50, polar = 0.01, elements = n)
torque(on = B.tip, value = [1.2, 0, 1.6])
output tip = B.tip.origin
)";
  const auto error = [&](const char* size) {
    const Equilibrium rest = model(text, {size}).equilibrium();
    const double across = std::sin(2.0) / 2;
    return std::hypot(rest.values["tip.x"] - (0.36 + 0.64 * across),
                      rest.values["tip.y"] - 0.8 * (1 - std::cos(2.0)) / 2, rest.values["tip.z"] - 0.48 * (1 - across));
  };
  const double coarse = error("n=8"), fine = error("n=16");
  EXPECT_LT(fine, 4e-3);
  EXPECT_NEAR(coarse / fine, 4, 0.4);
}

TEST(Rod, ALimpCableHangsAsACatenary) {
  // A catenary of parameter c and length 2c sinh(1) spans 2c, and sags by c (cosh 1 − 1).
  const Equilibrium rest = model(R"(
coord a ~ -0.9
beam B(rotate = rotz(a), length = 2*sinh(1), density = 1, EIz = 1e-3, elements = 40)
constraint pin: B.tip.origin = [2, 0]
gravity [0, -10]
output sag = -B.section(sinh(1)).origin.y, pull = -pin.multiplier.x
)")
                               .equilibrium();
  EXPECT_NEAR(rest.values["sag"], std::cosh(1.0) - 1, 1e-3);
  EXPECT_NEAR(rest.values["pull"], 10, 0.03);
}

TEST(Rod, ACableThatIsGuessedStraightSagsWithNoLoopWhicheverWayGravityPoints) {
  for (const double down : {-1.0, 1.0}) {
    const Equilibrium rest = model(R"(
param g
coord a
beam B(rotate = rotz(a), length = 2*sinh(2), density = 1, EIz = 0.005, elements = 40)
constraint pin: B.tip.origin = [4, 0]
gravity [0, g]
output sag = B.section(sinh(2)).origin.y
)",
                                   {down < 0 ? "g=-10" : "g=10"})
                                 .equilibrium();
    EXPECT_NEAR(rest.values["sag"], down * (std::cosh(2.0) - 1), 5e-3);
  }
}

TEST(Rod, ItsSlowestModesAreABeamsAndItsDampingGrowsWithFrequency) {
  const std::string text =
      "const n = 1\nbeam B(length = 2, density = 3, EIy = 5, EIz = 5, damping = 0.001, elements = n)";
  const double unit = std::sqrt(5 / (3 * 16.0));
  for (const char* size : {"n=30", "n=100"}) {
    const Linearization linear = model(text, {size}).linearize({.slowest = 4});
    ASSERT_EQ(linear.modes.size(), 4U);
    for (int k = 0; k < 4; ++k) {
      const double square = k < 2 ? 3.5160153 : 22.0344916;  // each twice, for the two planes
      EXPECT_NEAR(linear.modes[k].frequency / unit, square, 2e-3 * square);
      EXPECT_NEAR(linear.modes[k].damping, 0.001 * square / 3.5160153, 2e-5);
    }
    EXPECT_TRUE(linear.A.empty() && linear.steady && linear.growing == 0);
  }
}

TEST(Rod, TumblingFreelyItKeepsItsEnergyAndItsMomenta) {
  const Trajectory run = model(R"(
coord x = 1000, y = 0, z = 0
attitude e = rotx(0.3)
beam B(at = [x, y, z], rotate = e, length = 1, density = 2, EIy = 0.3, EIz = 0.2, GJ = 0.2, EA = 40, polar = 0.02, elements = 4)
initial x' = 1, e.w1 = 2, e.w2 = 1, e.w3 = 3, B.eta[2] = 0.5, B.eta[7] = -0.4
output energy = system.energy, spin = system.angular_momentum.x, centre = B.com.y - system.com.y, mass = B.mass
)")
                             .simulate({.until = 1, .tolerance = 1e-10});
  EXPECT_LT(drift(run["energy"]), 1e-7);
  EXPECT_LT(drift(run["spin"]), 1e-7);
  EXPECT_LT(drift(run["centre"]), 1e-12);
  EXPECT_EQ(run["mass"][0], 2);
  EXPECT_GT(drift(run["B.eta[2]"]), 0.3);
}

TEST(Rod, ALoadOnASectionBendsItAsTheoryHasIt) {
  // A force at s lowers the tip by F s² (3L − s)/(6 EI), whether s is a number, a parameter or a coordinate.
  for (const char* place : {"const s = 0.63", "param s = 0.63", "coord s = 0.63\nkinetic s'^2\nconstraint s = 0.63"}) {
    const std::string text = std::string(place) + R"(
beam B(length = 1, density = 1, EIz = 1, elements = 25)
force(on = B.section(s), value = [0, -1e-4])
output sag = -B.deflection.y
)";
    EXPECT_NEAR(model(text).equilibrium().values["sag"] / 1e-4, 0.63 * 0.63 * (3 - 0.63) / 6, 2e-4) << place;
  }
}

constexpr const char* bowed = R"(
const n = 40
param F = 60, bow = -1
coord a ~ bow/2
beam B(rotate = rotz(a), length = 1, density = 1, EIz = 1, elements = n)
for i in 1..n
  initial B.eta[i] ~ -bow/n
end
constraint pin: B.tip.origin = [0.95, 0]
force(on = B.section(0.5), value = [0, -F])
output middle = B.section(0.5).origin.y
)";

TEST(Rod, AnOverloadedArchSnapsThroughToTheShapeOfOneThatHangs) {
  const Equilibrium hanging = model(bowed).equilibrium(), snapped = model(bowed, {"bow=1"}).equilibrium();
  EXPECT_LT(hanging.values["middle"], -0.14);
  EXPECT_NEAR(snapped.values["middle"], hanging.values["middle"], 1e-9);
  EXPECT_EQ(snapped.stability, Stability::stable);
}

TEST(Rod, APinnedEndCostsTheWholeLinearModelNoDigits) {
  const Linearization whole = model(bowed).linearize({.equilibrium = true});
  const Linearization fine = model(bowed, {"n=160"}).linearize({.equilibrium = true, .slowest = 2});
  EXPECT_EQ(whole.growing, 0);
  for (int k = 0; k < 2; ++k) EXPECT_NEAR(whole.modes[k].frequency / fine.modes[k].frequency, 1, 5e-3);
}

TEST(Rod, ADampedOneSettlesToItsSagInFewImplicitSteps) {
  const Trajectory run = model(
                             "beam B(length = 1, density = 1, EIz = 1, damping = 0.7, elements = 60)\ngravity [0, "
                             "-0.01]\noutput sag = -B.deflection.y")
                             .simulate({.until = 6, .every = 6, .tolerance = 1e-4});
  EXPECT_NEAR(run["sag"].back(), 0.01 / 8, 1e-6);
  EXPECT_LT(run.summary.steps, 600);
}

TEST(Rod, TheWorkOfAnEvaluationGrowsAsItsElements) {
  const auto work = [](const char* size) { return model(cantilever, {size}).stats().operations; };
  EXPECT_LT(work("n=400"), 11 * work("n=40"));
}

TEST(Rod, ASlipNamesItsCure) {
  const auto error = [](const std::string& keys, Error::Kind kind) {
    return error_of(
        [&] {
          model("beam B(length = 1, density = 1, EIz = 1" + keys + ")\ntorque(on = B.tip, value = 4)").equilibrium();
        },
        kind);
  };
  EXPECT_TRUE(mentions(error(", modes = 2, elements = 2", Error::Kind::input), {"not both"}));
  EXPECT_TRUE(mentions(error(", elements = 0", Error::Kind::input), {"0 elements"}));
  EXPECT_TRUE(mentions(error(", elements = 100000", Error::Kind::input), {"limit"}));
  EXPECT_TRUE(mentions(error(", elements = 2", Error::Kind::computation), {"more 'elements'"}));
  EXPECT_TRUE(mentions(error("", Error::Kind::computation), {"'elements'"}));
}

}  // namespace
}  // namespace appell::test
