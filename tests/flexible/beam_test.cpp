#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support.h"

namespace appell::test {
namespace {

std::vector<double> frequencies(const std::string& text, const Settings& set = {}) {
  std::vector<double> result;
  for (const Mode& mode : model(text, set).linearize().modes) result.push_back(mode.frequency);
  return result;
}

// Oracle: the roots of cos β cosh β = −1, and the quarter waves of a bar.
TEST(Beam, HasTheFrequenciesOfTheContinuum) {
  const std::vector<double> bending = frequencies("beam B(length = 2, density = 3, EIz = 48, modes = 12)");
  EXPECT_NEAR(bending[0], std::pow(1.875104068711961, 2), 1e-11);
  EXPECT_NEAR(bending[2], std::pow(7.854757438237613, 2), 1e-6);
  const std::vector<double> bar = frequencies("beam B(length = 2, density = 3, EA = 12, GJ = 9, polar = 1, modes = 8)");
  EXPECT_NEAR(bar[0], std::numbers::pi / 2, 1e-10);
  EXPECT_NEAR(bar[1], 3 * std::numbers::pi / 4, 1e-10);
  EXPECT_NEAR(model("beam B(length = 2, density = 3, EIy = 5, damping = 0.04)").linearize().modes[3].damping, 0.04,
              1e-12);
}

// Oracle: F L³/(3 EI) and F s²(3L − s)/(6 EI); the tip draws in by 3 d²/(5 L).
TEST(Beam, BendsUnderATipLoad) {
  const Evaluation rest = model(R"(param L = 2, s = 0.7
    beam B(length = L, density = 1, EIy = 900, EIz = 400, modes = 2)
    force(on = B.tip, value = [0, 0.015, 0])
    output d = B.deflection, inner = B.section(s).origin, N = B.reaction_torque)")
                              .equilibrium()
                              .values;
  EXPECT_NEAR(rest["d.y"], 1e-4, 1e-12);
  EXPECT_NEAR(rest["d.x"], -3e-9, 1e-16);
  EXPECT_NEAR(rest["inner.y"], 0.015 * 0.49 * 5.3 / 2400, 1e-12);
  EXPECT_NEAR(rest["N.z"], -0.03, 1e-9);
}

// Oracles: Euler's load π²/4; Prandtl's lateral buckling load 4.0126 √(EI GJ)/L²; and the flapping frequency at Ω = 12,
// from a Ritz solution of the classical equation with centrifugal tension, in 20 terms.
TEST(Beam, BucklesAndStiffens) {
  const auto critical = [](const std::string& text) {
    return model("param P = 0\n" + text).root_locus({"P", 1, 5, 2}, {true}).changes.at(0).value;
  };
  EXPECT_NEAR(critical("beam B(length = 1, density = 1, EIz = 1, modes = 6)\nforce(on = B.tip, value = [-P, 0])"),
              std::pow(std::numbers::pi / 2, 2), 1e-7);
  EXPECT_NEAR(critical("beam B(length = 1, density = 1, EIy = 1, EIz = 1e4, GJ = 1, polar = 0.01, modes = 5)\nforce(on "
                       "= B.tip, value = [0, P])"),
              4.0126, 2e-3);
  EXPECT_NEAR(frequencies("beam B(rotate = rotz(12*t), length = 1, density = 1, EIy = 1, modes = 10)")[0], 13.1702,
              1e-4);
}

TEST(Beam, ATumblingChainConservesEnergyAndMomentum) {
  Model chain = model(R"(coord x, y, z
    attitude a, b = rotz(1)
    initial x' = 1, a.w1 = 0.5, a.w2 = 1, a.w3 = 2, b.w2 = -1.5
    beam A(at = [x, y, z], rotate = a, length = 1, density = 1, EIy = 3, EIz = 5, GJ = 1, polar = 0.01, modes = 2)
    initial A.eta[1] = 0.01
    beam B(parent = A.tip, rotate = b, length = 0.8, density = 0.7, EIz = 2, EA = 900, polar = 0.01, modes = 2)
    output energy = system.energy, p = system.momentum, H = system.angular_momentum, d = A.deflection)");
  const Trajectory run = chain.simulate({.until = 1, .every = 0.05, .tolerance = 1e-10});
  for (const char* name : {"energy", "p.x", "p.y", "p.z", "H.x", "H.y", "H.z"})
    EXPECT_LT(drift(run[name]), 1e-8) << name;
  EXPECT_GT(drift(run["d.y"]), 1e-3);
  EXPECT_TRUE(chain.check().agree());
}

// With many modes the shapes all but repeat the hinge's turn. The oracle is the rigid rod's period, 2π √(2L/(3g)).
TEST(Beam, SwingsFromAHingeWithManyModes) {
  Model rod = model(
      "coord q = 0.01 - pi/2\nbeam B(rotate = rotz(q), length = 1, density = 1, EIz = 1e3, modes = 8, damping = "
      "0.1)\ngravity [0, -6]");
  EXPECT_NEAR(rod.simulate({.until = std::numbers::pi / 3, .tolerance = 1e-8})["q"].back() + std::numbers::pi / 2,
              -0.01, 1e-6);
  Model bent = model(
      "coord q\nbeam B(rotate = rotz(q), length = 1, density = 1, EIz = 1, modes = 8)\ninitial B.eta[1] = 0.1\noutput "
      "E = system.energy");
  EXPECT_LT(drift(bent.simulate({.until = 0.05, .tolerance = 1e-9})["E"]), 1e-7);
}

TEST(Beam, KeepsItsParametersAsSymbols) {
  // One mode is the tip load's cubic, with the mass 33/140 and the stiffness 3.
  const Derivation derived = model(
                                 "param L, rho, EI\nbeam B(length = L, density = rho, EIz = EI, modes = 1)\nparticle "
                                 "end(parent = B.tip, mass = 0)")
                                 .derive({"appell"});
  const auto at = [&](const char* place, const char* acceleration) {
    return value_of(
        derived.equations[0].text, derived.definitions,
        {{"L", "2"}, {"rho", "3"}, {"EI", "5"}, {"B.eta[1]", place}, {"B.eta[1]'", "0"}, {"B.eta[1]''", acceleration}});
  };
  EXPECT_NEAR(at("0", "1"), 33.0 / 140 * 6, 1e-12);
  EXPECT_NEAR(at("1", "0"), 15.0 / 8, 1e-12);
}

// Oracles: the roots β of cos β cosh β = −1 and 1, of sin β = 0 and of tan β = tanh β, for the ends in that order.
TEST(Beam, ListsOnlyFrequenciesThatAreRight) {
  using std::numbers::pi;
  struct Ends {
    std::string rest, keys;
    std::vector<double> roots;  // the later ones lie π apart
  };
  const std::string prop = "constraint B.tip.origin.y = 0";
  const std::vector<Ends> all = {
      {"particle end(parent = B.tip, mass = 0)", "", {1.875104, 4.694091, 7.854757, 3.5 * pi}},
      {"", "at = [0, y], rotate = rotz(q),", {4.730041, 7.853205, 3.5 * pi}},
      {prop, "rotate = rotz(q),", {pi}},
      {prop, "", {3.926602, 7.068583, 3.25 * pi}}};
  for (auto [rest, keys, roots] : all) {
    while (roots.size() < 20) roots.push_back(roots.back() + pi);
    const char* coordinates = keys.empty() ? "" : keys[0] == 'a' ? "coord y, q" : "coord q";
    for (int modes = 2; modes <= 16; ++modes) {
      const std::vector<double> listed = frequencies(fmt::format(
          "{}\nbeam B({} length = 2, density = 3, EIz = 48, modes = {})\n{}", coordinates, keys, modes, rest));
      EXPECT_GE(std::ssize(listed), modes / 2 - 1) << keys << rest << modes;
      for (std::size_t k = 0; k < listed.size(); ++k)
        EXPECT_NEAR(listed[k] / (roots[k] * roots[k]), 1, 0.01) << keys << rest << modes;
    }
  }
}

// The oracle is the same beam with so many modes that its frequencies have converged.
TEST(Beam, LeavesOutWhatSpinOrTensionMakesWrong) {
  for (const char* form :
       {"beam B(rotate = rotz(30*t), length = 1, density = 1, EIy = 1, EIz = 1, modes = {})",
        "beam B(length = 1, density = 1, EIz = 1, modes = {})\nforce(on = B.tip, value = [2e3, 0])"}) {
    const std::vector<double> right = frequencies(fmt::format(fmt::runtime(form), 24));
    for (const int modes : {3, 4, 6, 8}) {
      const std::vector<double> listed = frequencies(fmt::format(fmt::runtime(form), modes));
      EXPECT_TRUE(modes < 8 || !listed.empty()) << form;
      for (const double frequency : listed) {
        const auto agrees = [&](double other) { return std::abs(frequency / other - 1) < 0.01; };
        EXPECT_TRUE(std::ranges::any_of(right, agrees)) << form << " " << modes << " " << frequency;
      }
    }
  }
}

// Oracles: the fourth root of cos β cosh β = −1; and w L⁴/(8 EI).
TEST(Beam, ACantileverHasAllTheFrequenciesThatItIsAskedFor) {
  const std::string beam = "beam B(length = 1, density = 1, EIz = 1)\n";
  for (const char* more : {"", "gravity [0, 0, -1]", "force(on = B.section(0.1), value = [0, 0, 1])"})
    EXPECT_NEAR(frequencies(beam + more).at(3) / 120.9019, 1, 0.01) << more;
  EXPECT_NEAR(model(beam + "gravity [0, -8e-4]\noutput d = B.deflection.y").equilibrium().values["d"], -1e-4, 1e-11);
}

// A tip load F turns the tip by F/2, and so past 0.3 rad from F = 0.6 on.
TEST(Beam, FailsPastItsTheoryAtAnyStep) {
  const std::string text = R"(param F = 1, slow = 0, P = 0
    beam B(length = 1, density = 1, EIz = 1, EA = 100, damping = 0.5, modes = 2)
    force(on = B.tip, value = [P, F*(1 - slow*cos(pi*t/100)^2)])
    output d = B.deflection.y)";
  const auto failure = [](const std::function<void()>& action) { return error_of(action, Error::Kind::computation); };
  EXPECT_TRUE(mentions(failure([&] { model(text).equilibrium(); }), {"'B'", "0.3 rad", "elements"}));
  EXPECT_TRUE(mentions(failure([&] { model(text, {"F=0", "P=6"}).equilibrium(); }), {"'B'", "5%"}));
  EXPECT_TRUE(mentions(failure([&] { model(text, {"B.eta[1]=0.5"}).eval(); }), {"0.3 rad"}));
  EXPECT_TRUE(mentions(failure([&] { model(text, {"slow=1"}).simulate({.until = 100, .every = 100}); }),
                       {"0.3 rad", "t = 28."}));
  SweepOptions options;
  options.until = 100;
  options.vary = {{"F", 0.5, 0.7, 2}};
  const SweepTable table = model(text, {"slow=1"}).sweep(options);
  EXPECT_EQ(table.status[0], "ok");
  EXPECT_TRUE(mentions(table.status[1], {"0.3 rad"}));
}

TEST(Beam, SweepsItsStiffness) {
  SweepOptions options;
  options.until = 12;
  options.vary = {{"EI", -100, 100, 2}};
  const SweepTable table = model(R"(param EI = 1
    beam B(length = 1, density = 1, EIz = EI, damping = 0.5, modes = 2)
    force(on = B.tip, value = [0, 1])
    output d = B.deflection.y)")
                               .sweep(options);
  EXPECT_TRUE(mentions(table.status[0], {"EIz", "-100"}));
  EXPECT_NEAR(table["d"][1], 1.0 / 300, 1e-6);
}

TEST(Beam, RefusesMistakes) {
  const auto error = [](const std::string& text) { return error_of([&] { model(text).eval(); }); };
  const std::string beam = "beam B(length = 1, density = 1, EIz = 1)\n";
  EXPECT_TRUE(mentions(error("beam B(length = 1, density = 1, GJ = 1)"), {"polar"}));
  EXPECT_TRUE(mentions(error("beam B(length = 0, density = 1, EIz = 1)"), {"length", "is 0"}));
  EXPECT_TRUE(mentions(error("beam B(length = 1, density = 1, EIz = 1, modes = 500)"), {"limit"}));
  EXPECT_TRUE(mentions(error("beam B(length = 1 + t, density = 1, EIz = 1)"), {"may not vary"}));
  EXPECT_TRUE(mentions(error(beam + "output p = B.section(1.5).origin"), {"section", "1.5"}));
  EXPECT_TRUE(mentions(error(beam + "output p = B.eta[5]"), {"B.eta[4]"}));
  EXPECT_TRUE(mentions(error(beam + "output p = B.tpi"), {"tip"}));
}

}  // namespace
}  // namespace appell::test
