// Loads, supports and masses along a beam.
#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "support.h"

namespace appell::test {
namespace {

constexpr const char* unit_beam = "beam B(length = 1, density = 1, EIz = 1)\n";

Evaluation rest_of(const std::string& text, const Settings& set = {}) { return model(text, set).equilibrium().values; }

// Oracles: F a³/(3 EI) under the force and F a²(3L − a)/(6 EI) at the tip; M a/EI, T a/GJ and P a/EA.
TEST(BeamLoads, ASectionAnywhereYieldsAsTheTablesSay) {
  for (const double L : {2e-3, 2e3}) {
    for (const double share : {0.002, 0.37, 0.98}) {
      const double a = share * L, small = 1e-7;
      const std::string beam = fmt::format(R"(param L = {0}, a = {1}, F = 0, M = 0, P = 0, T = 0
        beam B(at = [1e3*L, 0], length = L, density = 1, EIz = L^2, EA = 1, GJ = L^2, polar = L^2, modes = 2)
        force(on = B.section(a), value = [P, F])
        torque(on = B.section(a), value = [T, 0, M])
        output y = B.section(a).origin.y, slope = B.section(a).x.y, twist = B.tip.y.z, d = B.deflection)",
                                           L, a);
      const Evaluation forced = rest_of(beam, {"F=1e-7"});
      EXPECT_NEAR(forced["y"] / (small * a * a * a / (3 * L * L)), 1, 1e-5) << L << " " << share;
      EXPECT_NEAR(forced["d.y"] / (small * a * a * (3 * L - a) / (6 * L * L)), 1, 1e-5);
      EXPECT_NEAR(rest_of(beam, {"M=1e-7*L"})["slope"] / (small * share), 1, 1e-5);
      EXPECT_NEAR(rest_of(beam, {"T=1e-7*L"})["twist"] / (small * share), 1, 1e-5);
      EXPECT_NEAR(rest_of(beam, {"P=1e-7"})["d.x"] / (small * a), 1, 1e-5);
    }
  }
}

// Oracle: a beam of two equal spans l under the weight w per length rests on 3/8, 10/8 and 3/8 of w l.
TEST(BeamLoads, SupportsShareTheWeight) {
  const Evaluation rest = rest_of(R"(coord q
    beam B(rotate = rotz(q), length = 2, density = 1, EIz = 1e3)
    constraint middle: B.section(1).origin.y = 0
    constraint far: B.tip.origin.y = 0
    gravity [0, -1]
    output hinge = B.reaction.y, N1 = -middle.multiplier, N2 = -far.multiplier)");
  EXPECT_NEAR(rest["hinge"], 0.375, 1e-7);
  EXPECT_NEAR(rest["N1"], 1.25, 1e-7);
  EXPECT_NEAR(rest["N2"], 0.375, 1e-7);
}

// Oracle: a heavy mass on a light beam vibrates at √(3 EI/(m a³)), also when it hangs from a frame on the section.
TEST(BeamLoads, AMassNearTheRootVibratesOnTheBeamsStiffnessThere) {
  const Linearization linear = model(R"(beam B(length = 1, density = 1e-9, EIz = 1)
    frame clip(parent = B.section(0.1))
    particle m(parent = clip, mass = 3))")
                                   .linearize();
  EXPECT_NEAR(linear.modes.at(0).frequency, std::sqrt(1000), 1e-3);
}

TEST(BeamLoads, ASectionThatIsOnlyReadChangesNothing) {
  const std::string loaded = std::string(unit_beam) + "force(on = B.tip, value = [0, 0.01])\n";
  EXPECT_EQ(model(loaded + "frame gauge(parent = B.section(0.3))\noutput y = gauge.origin.y").linearize().eigenvalues,
            model(loaded).linearize().eigenvalues);
}

// Oracle: the influence line F a³/3.
TEST(BeamLoads, ASweepMovesTheStaticShapesWithTheLoad) {
  SweepOptions options;
  options.until = 12;
  options.vary = {{"a", 0, 1, 5}};
  const SweepTable table = model(R"(param a = 0.5
    beam B(length = 1, density = 1, EIz = 1, damping = 0.7, modes = 1)
    force(on = B.section(a), value = [0, 3e-3])
    output y = B.section(a).origin.y)")
                               .sweep(options);
  for (int k = 0; k < 5; ++k) EXPECT_NEAR(table["y"][k], 1e-3 * std::pow(k / 4.0, 3), 1e-8) << table.status[k];
}

TEST(BeamLoads, APlaceThatShapesTheBeamIsNotSolvedFor) {
  const Scratch here;
  here.write("m.mech", std::string("param a = 0.3\n") + unit_beam + "constraint B.section(a).origin.y = 0.001");
  EXPECT_TRUE(mentions(here.run("appell equilibrium m.mech --for a").err, {"a goes into the shapes of 'B'"}));
}

// Oracle: Krylov's series for a force that crosses a simply supported beam, here at half the critical speed.
TEST(BeamLoads, AMovingForceGivesKrylovsDeflection) {
  using std::numbers::pi;
  const double speed = pi / 2, t = 0.4;
  double middle = 0;
  for (int n = 1; n < 40; n += 2) {
    const double own = n * n * pi * pi, driven = n * pi * speed;
    middle += 2e-3 * std::sin(n * pi / 2) * (std::sin(driven * t) - driven / own * std::sin(own * t)) /
              (own * own - driven * driven);
  }
  for (const char* site : {"on = B.section(pi/2*t)", "on = B, at = B.point([pi/2*t, 0])"}) {
    Model bridge = model(fmt::format(R"(coord q
      beam B(rotate = rotz(q), length = 1, density = 1, EIz = 1)
      constraint B.tip.origin.y = 0
      force({}, value = [0, 1e-3])
      output y = B.section(0.5).origin.y)",
                                     site));
    EXPECT_NEAR(bridge.simulate({.until = t, .tolerance = 1e-8})["y"].back() / middle, 1, 2e-3) << site;
    EXPECT_TRUE(
        mentions(error_of([&] { bridge.simulate({.until = 0.7, .tolerance = 1e-4}); }, Error::Kind::computation),
                 {"off the end of 'B'", "0.6366"}));
  }
}

// Oracles: F a²(3L − a)/(6 EI) at the tip, and M L²/(2 EI) for the moment of an arm.
TEST(BeamLoads, AForceAtAPointActsOnTheMatterThere) {
  const std::vector<std::pair<std::string, double>> cases = {{"on = B, at = B.tip.origin", 1.0 / 3},
                                                             {"on = B, at = B.point([1, 0])", 1.0 / 3},
                                                             {"on = B, at = [5, 3]", 1.0 / 3},
                                                             {"on = B, at = B.section(a).origin", 0.112 / 6},
                                                             {"on = B, at = B.origin + a*B.x", 0.112 / 6},
                                                             {"on = B", 5.0 / 48},
                                                             {"on = B, at = B.origin", 0},
                                                             {"on = B, at = B.tip.point([0.5, 0])", 1.0 / 3 + 0.25},
                                                             {"on = world, against = B, at = B.tip.origin", -1.0 / 3}};
  for (const auto& [site, sag] : cases) {
    const Evaluation rest = rest_of(fmt::format(R"(param a = 0.2
      beam B(at = [5, 2], rotate = rotz(pi/2), length = 1, density = 1, EIz = 1)
      force({}, value = [-1e-4, 0])
      output d = B.deflection.y)",
                                                site));
    EXPECT_NEAR(rest["d"] / 1e-4, sag, 1e-6) << site;
  }
  const std::string sliding = std::string(unit_beam) + "coord x\nforce(on = B, at = [x, 0], value = [0, 1])";
  EXPECT_TRUE(mentions(error_of([&] { model(sliding); }), {"moves over 'B'", "section"}));
}

TEST(BeamLoads, ForcesBetweenBodiesConserveMomentum) {
  const Trajectory run = model(R"(coord x, y, p, q = 1
    initial p' = 1
    beam A(at = [x, y], rotate = rotz(p), length = 1, density = 1, EIz = 20, modes = 1)
    body C(parent = A, rotate = rotz(q), mass = 1, inertia = 1)
    force(on = C, against = A, at = A.point([0.6, 0.1]), value = [1, 2])
    output P = system.momentum, H = system.angular_momentum, d = A.deflection.y)")
                             .simulate({.until = 0.1, .tolerance = 1e-10});
  for (const char* name : {"P.x", "P.y", "H.z"}) EXPECT_LT(drift(run[name]), 1e-8) << name;
  EXPECT_GT(drift(run["d"]), 1e-4);
}

}  // namespace
}  // namespace appell::test
