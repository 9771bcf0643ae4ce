// A run from the position of rest, and rows at given instants.
#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

/// It rests at y = −m g/k, and swings at 2 rad/s.
constexpr const char* hung_mass =
    "param k = 8\ncoord y ~ 5\nparticle P(mass = 2, at = [0, y])\ngravity [0, -10]\npotential k*y^2/2\n";

TEST(FromRest, TheStartIsTheEquilibriumWithTheStatedRates) {
  const Trajectory still = model(hung_mass).simulate({.until = 3, .equilibrium = true});
  EXPECT_NEAR(still["y"][0], -2.5, 1e-14);
  EXPECT_LT(drift(still["y"]), 1e-12);
  EXPECT_NEAR(model(hung_mass, {"y'=3"}).simulate({.until = 1, .equilibrium = true})["y"].back(),
              -2.5 + 1.5 * std::sin(2), 1e-6);
}

TEST(FromRest, EachRunOfASweepHasItsOwn) {
  const SweepTable table =
      model(hung_mass, {"y'=3"})
          .sweep({.until = 1, .vary = {{"k", 2, 32, 11}}, .equilibrium = true, .tolerance = 1e-10, .threads = 2});
  for (int i = 0; i < 11; ++i) {
    const double k = 2 + 3 * i, w = std::sqrt(k / 2);
    EXPECT_NEAR(table["y"][i], -20 / k + 3 / w * std::sin(w), 1e-8);
  }
}

TEST(GivenTimes, TheRowsAreAtThoseAloneInEitherDirection) {
  for (const double way : {1.0, -1.0}) {
    const std::vector<double> times = {0.3 * way, 0.300001 * way, 7 * way};
    const Trajectory run = model(hung_mass).simulate({.times = times});
    ASSERT_EQ(run["t"], times);
    for (int i = 0; i < 3; ++i) EXPECT_NEAR(run["y"][i], -2.5 + 7.5 * std::cos(2 * times[i]), 1e-5);
  }
  EXPECT_EQ(model(hung_mass).simulate({.until = 2, .times = {0, 1, 1, 3}})["t"], (std::vector<double>{0, 1}));
  EXPECT_TRUE(mentions(error_of([] { model(hung_mass).simulate({.times = {-1, 1}}); }), {"instant 2", "turns back"}));
}

TEST(GivenTimes, TheFileIsReadAsATableIs) {
  const Scratch here;
  here.write("m.mech", hung_mass);
  here.write("log.csv", "\xEF\xBB\xBFRig 4\r\nnote;T\r\na;0,5\r\nb;1,25\r\n\r\n");
  EXPECT_EQ(here.run("appell simulate m.mech --times log.csv | cut -d, -f1").out, "t\n0.5\n1.25\n");
  EXPECT_TRUE(mentions(here.run("appell simulate m.mech --times log.csv -o log.csv").err, {"itself read as input"}));
  here.write("log.csv", "t\n0\n2\n1\n");
  EXPECT_TRUE(mentions(here.run("appell simulate m.mech --times log.csv").err, {"line 4 of 'log.csv'", "turns back"}));
}

}  // namespace
}  // namespace appell::test
