// What a run promises with no tolerance given, and what no step may skip. The oracles are closed forms.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "appell/page.h"
#include "numerics/scatter.h"
#include "support.h"

namespace appell::test {
namespace {

using numerics::scatter;
using std::numbers::pi;

const std::string free_mass = "param k = 1\ncoord x = 0\nkinetic x'^2/2\n";

std::string notes_of_run(const std::string& text, const SimulateOptions& options) {
  std::string said;
  Model::parse(text, "m.mech", {{}, [&](const std::string& note) { said += note; }}).simulate(options);
  return said;
}

SweepTable one_run(Model subject, double until, std::optional<double> tolerance = std::nullopt) {
  return subject.sweep({.until = until, .vary = {{"k", 1, 1, 1}}, .tolerance = tolerance});
}

// Kepler's equation gives the comet's place at every row.
TEST(WholeError, EveryRowOfACometIsRightAndTheEstimateCoversIt) {
  const std::string comet =
      "param k = 1\ncoord x = 0.1, y = 0\ninitial y' = sqrt(19)\nkinetic (x'^2 + y'^2)/2\npotential -k/sqrt(x^2 + y^2)";
  const Trajectory run = model(comet).simulate({200 * pi});
  double worst = 0;
  for (std::size_t i = 0; i < run["t"].size(); ++i) {
    double E = run["t"][i];
    for (int pass = 0; pass < 400; ++pass) E = run["t"][i] + 0.9 * std::sin(E);
    worst = std::max(worst, std::abs(run["y"][i] - std::sqrt(0.19) * std::sin(E)) / (2 * std::sqrt(0.19)));
  }
  EXPECT_LT(worst, run.summary.error.value());
  EXPECT_LE(run.summary.error.value(), 1e-4);
  EXPECT_FALSE(run.summary.trusted_until);
  EXPECT_NEAR(one_run(model(comet), 200 * pi)["y"][0], 0, 1e-4);
  EXPECT_FALSE(model(comet).simulate({.until = 1, .tolerance = 1e-6}).summary.error);
}

TEST(WholeError, ChaosIsNamedWithItsTime) {
  const std::string pendulum =
      "param k = 1\ncoord a = 2, b = 2\nparticle P(mass = k, at = [sin(a), -cos(a)])\n"
      "particle Q(mass = 1, at = P.origin + [sin(b), -cos(b)])\ngravity [0, -9.81]";
  EXPECT_EQ(notes_of_run(pendulum, {10}), "");
  EXPECT_TRUE(mentions(notes_of_run(pendulum, {100}), {"from t = ", "one possible motion"}));
  // Errors grow about e-fold each second, so 11 digits last some 10 to 40 s.
  const Trajectory run = model(pendulum).simulate({100});
  EXPECT_NEAR(run.summary.trusted_until.value(), 25, 15);
  EXPECT_EQ(run["t"].size(), 501U);
  EXPECT_TRUE(mentions(one_run(model(pendulum), 100).status[0], {"one possible motion"}));
  Model subject = model(pendulum);
  EXPECT_TRUE(mentions(simulation_page(subject, {100}).html, {"estimated error", "up to t = "}));
}

TEST(WholeError, RowsThatArePassedOnAreNotGivenTwice) {
  const Trajectory run = model("coord x = 1\nkinetic x'^2/2\npotential x^2/2").simulate({.until = 3e5, .every = 1});
  ASSERT_EQ(run["t"].size(), 300'001U);
  for (int i = 0; i <= 300'000; i += 997) ASSERT_NEAR(run["x"][i], std::cos(i), 2e-4) << i;
}

TEST(ErrorScale, ASmallModeKeepsItsAmplitudeBesideATravel) {
  const std::string stage =
      "param k = 1\ncoord s = 0, x = 1e-8\ninitial s' = 0.1\nkinetic 10*s'^2 + x'^2/2\npotential k*(20*pi*x)^2/2";
  EXPECT_NEAR(model(stage).simulate({.until = 10, .tolerance = 1e-6})["x"].back(), 1e-8, 1e-11);
  EXPECT_NEAR(one_run(model(stage), 10, 1e-6)["x"][0], 1e-8, 1e-11);
}

TEST(ErrorScale, AnAngleThatHasGrownIsNoLessExact) {
  const std::string wheel =
      "param k = 1\ncoord a = 0\ninitial a' = 100\nkinetic a'^2/2\npotential -1000*k*cos(a)\noutput E = system.energy";
  EXPECT_NEAR(one_run(model(wheel), 100, 1e-6)["E"][0], 4000, 4);
}

TEST(ErrorScale, RoundingAndASleepingChainStallNoRun) {
  const std::string at_rest =
      "param k = 1\ncoord x = 0\nkinetic x'^2/2\ndissipation x'^2\nforce(on = x, value = 0.3*k - 3*(x + 0.1))";
  EXPECT_LT(model(at_rest).simulate({100}).summary.steps, 2000);
  EXPECT_NEAR(one_run(model(at_rest), 100)["x"][0], 0, 1e-15);
  // The wave has not reached the far end, and the first mass moves as Bessel's functions say: x = J₀(2t) − J₄(2t).
  const Trajectory wave =
      model(
          "const n = 60\nlet x[0] = 0\nfor i in 1..n\ncoord x[i] = if(i == 1, 1, 0)\nkinetic x[i]'^2/2\n"
          "potential (x[i] - x[i - 1])^2/2\nend")
          .simulate({10});
  EXPECT_NEAR(wave["x[1]"].back(), std::cyl_bessel_j(0, 20) - std::cyl_bessel_j(4, 20), 1e-6);
  EXPECT_LT(wave.summary.steps, 1000);
  // Ten lags in a row answer a step with the Erlang distribution.
  const Trajectory lags =
      model("let z[0] = 1\nfor i in 1..10\nstate z[i] = 0\node z[i]' = z[i - 1] - z[i]\nend").simulate({10});
  EXPECT_NEAR(lags["z[10]"].back(), 0.5420702855, 1e-6);
}

// Each pulse has the area 1. In time that is its impulse; in space, its work.
TEST(Skipping, ABumpOfAnyPlaceAndWidthGivesItsImpulse) {
  const std::vector<std::string> shapes = {
      "exp(-z^2)/sqrt(pi)", "2/(pi*(1 + z^2)^2)",    "(tanh(z + 1) - tanh(z - 1))/4",
      "1/(2*cosh(z)^2)",    "1/(2*sqrt(1 + z^2)^3)", "if(z^2 < 1, 3*(1 - z^2)/4, 0)"};
  const std::vector<std::string> beside = {
      "", "coord u = 0.6, v ~ -1\nparticle P(mass = 1, at = [u, v])\nconstraint u^2 + v^2 = 1\npotential v/100\n",
      "coord y = 1\nkinetic y'^2/2\npotential y/100\nevent(when = y, action = bounce(1))\n",
      "coord s ~ 0\ninput F\nkinetic s'^2\nforce(on = s, value = F)\nservo(hold = s - x, by = F)\n"};
  for (int trial = 0; trial < 48; ++trial) {
    const bool in_time = trial / 6 % 2 == 0;
    const double place = 10 + 70 * scatter(1, trial), width = std::pow(10, -2 - 4 * scatter(2, trial));
    const std::string text =
        fmt::format("{}{}initial x' = 1\nlet z = ({} - {})/{}\nforce(on = x, value = k*({})/{})", free_mass,
                    beside[trial / 12], in_time ? "t" : "x", place, width, shapes[trial % 6], width);
    const double speed = in_time ? 2 : std::sqrt(3);
    EXPECT_NEAR(model(text).simulate({100})["x'"].back(), speed, 1e-4) << text;
    EXPECT_NEAR(model(text).simulate({.until = 100, .tolerance = 1e-6})["x'"].back(), speed, 1e-3) << text;
    EXPECT_NEAR(one_run(model(text), 100)["x'"][0], speed, 1e-4) << text;
  }
}

TEST(Skipping, AWaveIsNotSampledAtOnePhase) {
  const std::string text = free_mass + "force(on = x, value = k*sin(100*pi*t)^2)";
  EXPECT_NEAR(model(text).simulate({.until = 90, .every = 90, .tolerance = 1e-6})["x'"].back(), 45, 0.01);
  EXPECT_NEAR(one_run(model(text), 90, 1e-6)["x'"][0], 45, 0.01);
  // A wave that a switch has turned off costs nothing.
  EXPECT_LT(model(free_mass + "force(on = x, value = if(t < 1e-4, sin(1e6*t), 0))").simulate({10}).summary.steps, 1000);
}

TEST(Skipping, AnEventSeesANarrowDipOfAReaction) {
  const std::string text =
      "coord x = 0, y = 0\ninitial x' = 1\nkinetic (x'^2 + y'^2)/2\nconstraint rail: y = 0\n"
      "force(on = y, value = -10 + 30*exp(-((x - 7.3)/0.002)^2))\nevent(when = -rail.multiplier, action = stop)";
  EXPECT_NEAR(model(text).simulate({100})["t"].back(), 7.3 - 0.002 * std::sqrt(std::log(3)), 1e-6);
}

TEST(Skipping, ASteepFrictionLawIsFollowedWithinItsSlope) {
  const std::string text =
      free_mass + "initial x' = 1\nlet drag = 5*k*tanh(x'/1e-9)\nforce(on = x, value = 3 - drag)\noutput F = drag";
  EXPECT_NEAR(model(text).simulate({2})["F"].back(), 3, 1e-4);
  EXPECT_NEAR(one_run(model(text), 2)["F"][0], 3, 1e-4);
}

TEST(Observers, AConservedEnergyThatDriftsIsNamed) {
  const std::string pendulum = "coord a = 1\nkinetic a'^2/2\npotential -10*cos(a)\n";
  EXPECT_TRUE(mentions(notes_of_run(pendulum, {.until = 1e4, .tolerance = 1e-2}), {"energy", "--tol"}));
  EXPECT_EQ(notes_of_run(pendulum + "dissipation a'^2", {.until = 100, .tolerance = 1e-2}), "");
  EXPECT_EQ(notes_of_run(pendulum, {.until = 100, .tolerance = 1e-6}), "");
}

TEST(Guards, AGapIsShutWithinItsRoundingWhereverItsOriginIs) {
  const auto speed = [](const std::string& floor, const std::string& depth) {
    return model(fmt::format(
                     "coord y = {0} - {1}\ninitial y' = -2\nkinetic y'^2\nevent(when = y - {0}, action = bounce(0.5))",
                     floor, depth))
        .simulate({1})["y'"]
        .back();
  };
  for (const char* floor : {"0.35", "6.4e6"}) {
    EXPECT_NEAR(speed(floor, "9e-8"), 1, 1e-12) << floor;
    EXPECT_EQ(speed(floor, "5"), -2) << floor;
  }
}

TEST(Guards, TheCutOfAtan2IsASwitch) {
  const std::string circle =
      "coord x = 0, y = -1, a ~ -1\ninitial x' = 1\nkinetic x'^2 + y'^2 + a'^2\nconstraint x^2 + y^2 = 1\n";
  EXPECT_TRUE(
      mentions(error_of([&] { model(circle + "constraint a = atan2(y, x)").simulate({6}); }, Error::Kind::computation),
               {":5:", "atan2", "t = 4.712"}));
  // The sawtooth atan2(sin t, cos t) has the mean 0, and from 0 to π the area π²/2.
  EXPECT_NEAR(model(free_mass + "force(on = x, value = atan2(sin(t), cos(t)))").simulate({9 * pi})["x'"].back(),
              pi * pi / 2, 1e-6);
}

TEST(Guards, ASweepsStatusNamesAStopThatStartsBelowZero) {
  const SweepTable runs =
      model(free_mass + "event low(when = x + k, action = stop)").sweep({.until = 1, .vary = {{"k", -1, 1, 2}}});
  EXPECT_TRUE(mentions(runs.status[0], {"'low'", "starts below zero"}));
  EXPECT_EQ(runs.status[1], "ok");
}

// Oracle: the same loop in the world's own plane.
TEST(Guards, ALoopInAFrameTiltedByRoundingMovesAsInThePlane) {
  const auto crank = [](const std::string& frame) {
    return model("coord a = 1, b ~ 0.3, c ~ 1.4\ninitial a' = 6\nframe W(" + frame +
                 ")\n"
                 "body A(parent = W, rotate = rotz(a), mass = 1, shape = rod([0, 0], [1, 0]))\n"
                 "body B(parent = A, at = [1, 0], rotate = rotz(b - a), mass = 2, shape = rod([0, 0], [3, 0]))\n"
                 "body C(parent = W, at = [3, 0], rotate = rotz(c), mass = 1, shape = rod([0, 0], [2, 0]))\n"
                 "constraint B.point([3, 0]) = C.point([2, 0])")
        .simulate({.until = 3, .tolerance = 1e-8})["a"]
        .back();
  };
  EXPECT_NEAR(crank("at = [1e3, 2e3, -1e3], rotate = rotx(1.5707963)*rotz(3.14159265)"), crank(""), 1e-5);
}

// A wave of period 2π/100 needs several rows in each of its 1,591 periods; the usual 501 rows would show another wave.
TEST(Skipping, APagesRowsFollowAFastMotion) {
  Model subject = model("coord x = 1\nkinetic x'^2/2\npotential 5000*x^2");
  const std::string html = simulation_page(subject, {100}).html;
  const std::string key = "\"rows\":";
  ASSERT_NE(html.find(key), std::string::npos);
  EXPECT_GT(std::stol(html.substr(html.find(key) + key.size(), 12)), 8 * 1591);
}

// A free ball keeps its angular velocity, however near its angles come to gimbal lock.
TEST(WholeError, EulersAnglesKeepTheirDigitsNearGimbalLock) {
  const SweepTable end =
      one_run(model("param k = 1\ncoord a = 0, b = 0, c = 0\ninitial b' = 1, a' = 1e-6\n"
                    "body B(mass = 1, rotate = rotz(a)*roty(b)*rotx(c), inertia = 0.3)\noutput nose = B.x"),
              30);
  EXPECT_NEAR(end["nose.z"][0], -std::sin(30), 2e-4);
  EXPECT_EQ(end.status[0], "ok");
}

}  // namespace
}  // namespace appell::test
