// Stops and bounces. The expected values are closed forms, or the impulse and momentum laws by hand.
#include <cmath>
#include <numbers>

#include "language/reader.h"
#include "simulation/run.h"
#include "support.h"

namespace appell::test {
namespace {

using std::numbers::pi;
using Names = std::vector<std::string>;

Trajectory run(const std::string& text, double until, const Settings& set = {}, double tolerance = 1e-10,
               const std::string& method = "") {
  SimulateOptions options{until};
  options.tolerance = tolerance;
  options.numeric.method = method;
  return model(text, set).simulate(options);
}

void expect_end(const Trajectory& motion, const std::map<std::string, double>& values, double tolerance = 1e-8) {
  for (const auto& [name, value] : values) EXPECT_NEAR(motion[name].back(), value, tolerance) << name;
}

std::string failure(const std::string& text, Error::Kind kind = Error::Kind::input, const Settings& set = {}) {
  return error_of([&] { run(text, 10, set); }, kind);
}

const std::string ball = "param e = 0.5\ncoord y = 1\nparticle P(mass = 1, at = [0, y])\ngravity [0, -2]\n";
const std::string bouncing = ball + "event floor(when = y, action = bounce(e))\n";
const std::string point = "coord x = 0, y = 0\nparticle P(mass = 1, at = [x, y])\n";

TEST(Stops, TheLastRowIsAtTheEventAndNamesAllOfThatInstant) {
  const Trajectory motion = run(ball + "event low(when = y, action = stop)\nevent(when = 1 - t, action = stop)", 5);
  expect_end(motion, {{"t", 1}, {"y", 0}, {"y'", -2}}, 1e-12);
  EXPECT_EQ(motion["t"].size(), 101U);
  EXPECT_EQ(motion.summary.stopped_by, (Names{"low", "line 6"}));
  EXPECT_TRUE(motion.summary.finished);
  expect_end(run(bouncing + "event(when = y, action = stop)", 5), {{"t", 1}, {"y'", 1}});
}

TEST(Stops, ReadMultipliersReactionsAndAccelerations) {
  const double height = 2 * (2 + 2.25 / (9.81 * 2)) / 3;
  EXPECT_NEAR(example("particle_leaves_sphere").simulate({5})["z"].back(), height, 1e-5);
  // A string goes slack where v² = −g l cos q, and v² = v₀² − 2 g l (1 − cos q).
  expect_end(run("coord q = 0\ninitial q' = sqrt(3.5)\nparticle P(mass = 2, at = [sin(q), -cos(q)])\ngravity [0, -1]\n"
                 "event(when = -dot(P.reaction, P.origin), action = stop)",
                 9),
             {{"q", 2 * pi / 3}});
  expect_end(run(point + "initial x = -1\npotential x^2/2\nevent(when = x'', action = stop)", 9), {{"t", pi / 2}});
  expect_end(run(point + "force(on = x, value = if(t < 2, 1, -1))\nevent(when = x'', action = stop)", 9), {{"t", 2}});
}

TEST(Stops, ReadAServosInput) {
  const std::string driven = point + "input F\nforce(on = x, value = F)\nservo(hold = x - t^3, by = F)\n";
  expect_end(run(driven + "event(when = 3 - F, action = stop)", 9), {{"t", 0.5}});
}

TEST(Stops, MustFirstBeAboveZero) {
  expect_end(run(ball + "event(when = y, action = stop)", 100, {"y=0", "y'=0.5"}), {{"t", 0.5}});
  expect_end(run(ball + "event(when = y, action = stop)", 100, {"y=-0.99", "y'=2"}), {{"t", 1.1}});
  expect_end(run(bouncing + "event apex(when = y', action = stop)", 5), {{"t", 1.5}, {"y", 0.25}});
  std::string said;
  Model::parse(ball + "event(when = y - 2, action = stop)", "m", {{}, [&](const std::string& text) { said += text; }})
      .simulate({1});
  EXPECT_TRUE(mentions(said, {"m:5", "starts below zero"}));
}

TEST(Stops, ActAtAJumpAndAtTheEdgeOfTheModelsDomain) {
  expect_end(run(bouncing + "event(when = 0.5 - y', action = stop)", 5), {{"t", 1}, {"y'", 1}});
  expect_end(run("state h = 1\node h' = -sqrt(h)\nevent(when = h, action = stop)", 5), {{"t", 2}}, 1e-4);
}

TEST(Events, ADipWithinOneStepIsCaught) {
  const std::string flying = point + "initial x' = 100\n";
  expect_end(run(flying + "event(when = 0.5 - exp(-((x - 333)/0.001)^2), action = stop)", 50),
             {{"x", 333 - 0.001 * std::sqrt(std::log(2))}});
  // A pin of radius 1e-3, met at 30° from its normal, turns the path by 120°.
  expect_end(run(flying + "event(when = norm([x - 333, y + 0.0005]) - 0.001, action = bounce(1))", 50),
             {{"x'", -50}, {"y'", 50 * std::sqrt(3)}}, 1e-6);
}

TEST(Bounces, KeepLoopsWithEveryMethodThoughMassIsSemidefinite) {
  // A pendulum in redundant coordinates, one of them massless, rebounds at half its speed from the lowest point.
  const std::string text = point +
                           "coord a ~ 1.5\ngravity [0, -2]\nconstraint [x, y] = [sin(a), -cos(a)]\n"
                           "constraint x^2 + y^2 = 1\ninitial x = 0.8, y ~ -0.6, a ~ 0.9\n"
                           "event(when = x, action = bounce(0.5))\nevent(when = a', action = stop)";
  for (const std::string& method : methods()) {
    SCOPED_TRACE(method);
    expect_end(run(text, 9, {}, 1e-10, method), {{"y", -0.9}});
  }
}

TEST(Bounces, KeepConstraintsOnRatesAndAccelerations) {
  const std::string wall = "event(when = 1 - x, action = bounce(0.5))\ninitial x' = 0.6, y' = 0.8\n";
  expect_end(run(point + wall + "constraint 3*y' = 4*x'", 3), {{"x'", -0.3}, {"y'", -0.4}});
  expect_end(run(point + wall + "constraint y'' = 2*x''", 3), {{"x'", -0.3}, {"y'", -1}});
  expect_end(run(point + wall + "constraint x'^2 + y'^2 = 1", 3), {{"x'", -0.3}, {"y'", std::sqrt(0.91)}});
}

TEST(Bounces, MeetAMovingWall) {
  expect_end(run(point + "speed u = 2*x'\nevent(when = x + 1 - 2*t, action = bounce(0.5))", 1), {{"u", 6}, {"x", 1.5}});
}

TEST(Bounces, TurnABodyWithAnAttitude) {
  // The impulse at the arm (1, 2, 0) is (1 + r) v / (1/m + 1/Iyy + 4/Ixx) = 3/4.
  expect_end(run("coord z = 1\nattitude e\ninitial z' = -2\n"
                 "body B(mass = 1, inertia = [2, 1, 2], at = [0, 0, z], rotate = e)\n"
                 "event(when = B.point([1, 2, 0]).z, action = bounce(0.5))\nevent(when = z, action = stop)",
                 1),
             {{"z'", -1.25}, {"e.w1", 0.75}, {"e.w2", -0.75}, {"e.w3", 0}});
}

TEST(Bounces, AtOneInstantAreSolvedTogetherAndNeverPull) {
  const std::string bar =
      "param a = -1\ncoord y = 1, q = 0\ninitial y' = -1\nbody B(mass = 1, inertia = 0.1, at = [0, y], rotate = "
      "rotz(q))\n"
      "event(when = B.point([1, 0]).y, action = bounce(0.5))\nevent(when = B.point([a, 0]).y, action = bounce(0.5))\n";
  expect_end(run(bar, 2), {{"y'", 0.5}, {"q'", 0}});
  expect_end(run(bar + "event(when = y, action = bounce(0.5))", 2), {{"y'", 0.5}, {"q'", 0}});
  // With both points on one side, the inner one alone takes the impulse 1.5/(1 + 0.25/0.1).
  expect_end(run(bar + "event(when = y, action = stop)", 2, {"a=0.5"}), {{"y'", -1 + 3.0 / 7}, {"q'", 15.0 / 7}});
}

TEST(Bounces, PassAlongARowOfTouchingBalls) {
  const Trajectory motion = example("newtons_cradle").simulate({0.45});  // about half a period
  expect_end(motion, {{"q[1]", 0}, {"q[2]", 0}, {"q[4]", 0}, {"q[5]", pi / 6}}, 1e-3);
  const Trajectory later = example("newtons_cradle").simulate({10});
  EXPECT_LT(drift(later["energy"]), 1e-5);
  EXPECT_LT(drift(later["q[3]"]), 1e-9);
  // With no rebound all five go on as one, with a fifth of the speed.
  const Trajectory plastic = example("newtons_cradle", {"e=0"}).simulate({1});
  EXPECT_NEAR(plastic["energy"].back(), -0.981 + 0.1962 * (1 - std::cos(pi / 6)) / 5, 1e-6);
}

TEST(Bounces, CountTheDigitsOfPi) {
  // Galperin's billiard: with masses in the ratio 100³ there are ⌊1000 π⌋ collisions.
  const Trajectory motion =
      run("coord a = 1, b = 2\ninitial b' = -1\nkinetic (a'^2 + 1e6*b'^2)/2\n"
          "event(when = a, action = bounce(1))\nevent(when = b - a, action = bounce(1))",
          1e4);
  EXPECT_EQ(motion.summary.bounces, 3141);
}

TEST(Bounces, WithNoReboundLetBodiesGoOnTogether) {
  const std::string pair =
      "coord a = 0, b = 1\ninitial a' = 4\nkinetic (a'^2 + 3*b'^2)/2\n"
      "event(when = b - a, action = bounce(0))\n";
  expect_end(run(pair, 100), {{"a'", 1}, {"b'", 1}, {"a", 100.75}});
  const Trajectory swinging = run(pair + "potential (a^2 + 3*b^2)/2", 100, {}, 1e-6);
  EXPECT_NEAR(swinging["a"].back(), swinging["b"].back(), 1e-6);
}

TEST(Bounces, ActAtAStartOnTheFloor) {
  expect_end(run(bouncing, 0.5, {"y=0", "y'=-2"}), {{"y", 0.25}});
  expect_end(run(bouncing, 1.25, {"y=0", "y'=1"}), {{"y", 0.0625}});
}

TEST(Bounces, DieOutIntoRest) {
  const Trajectory run = model(bouncing).simulate({.until = 9, .tolerance = 1e-10});
  EXPECT_EQ(run.changes.back().what, "closes");
  EXPECT_NEAR(run.changes.back().t, 3, 1e-5);  // 1 + 2 e/(1 − e)
  EXPECT_NEAR(run["y"].back(), 0, 1e-14);
  for (const char* setting : {"e=0", "y=0"})
    EXPECT_EQ(model(bouncing, {setting}).simulate({.until = 2})["y'"].back(), 0);
}

TEST(Events, MistakesAreNamed) {
  const std::string wall = "event(when = 1 - x, action = bounce(1))\n";
  EXPECT_TRUE(mentions(failure(bouncing, Error::Kind::input, {"e=1.2"}), {":5:", "restitution", "1.2"}));
  EXPECT_TRUE(mentions(failure(point + "event(when = x', action = bounce(1))"), {":3:", "may not read x'"}));
  EXPECT_TRUE(mentions(failure(point + "event(when = 1 - t, action = bounce(1))"), {"no coordinate"}));
  EXPECT_TRUE(mentions(failure(point + "event(when = x, action = halt)"), {"stop", "bounce(r)"}));
  EXPECT_TRUE(mentions(failure(point + wall + "constraint x''' = y'''"), {":3:", "order 3"}));
  EXPECT_TRUE(mentions(failure(point + wall + "constraint x = t", Error::Kind::computation), {"t = 1", "jams"}));
  EXPECT_TRUE(mentions(failure(point + "initial x' = 1\nevent(when = if(x < 1, 1, y - 1), action = bounce(1))",
                               Error::Kind::computation),
                       {"jumps", "t = 1"}));
}

TEST(Events, CompileOnceForVariedRestitutionsAndAnyStart) {
  algebra::Graph graph;
  const algebra::Graph::Use use(graph);
  const text::Notify quiet = [](const std::string&) {};
  language::Reader reader(bouncing, "ball", {}, quiet, {"e"});
  mechanics::System system(reader.model(), {algebra::Purpose::computing, false, false, 1});
  const auto compiled = runtime::CompiledModel::build(system, nullptr, {}, quiet);
  simulation::Integrator integrator(*compiled);
  for (const double e : {0.5, 0.9}) {
    compiled->workspace.vary({e});
    compiled->restart(runtime::assemble, quiet);
    std::vector<double> times, end;
    const auto row = [&](double t, const numerics::Vector& y, bool) {
      times.push_back(t);
      end = y;
    };
    simulation::State state({0.36, -1.6});
    state.t = 0.8;
    simulation::Run(integrator, {1.5, 0.5, 1e-9, row, [](double) { return true; }, quiet}, state).advance(1.5);
    EXPECT_EQ(times, (std::vector<double>{0.8, 1, 1.5}));
    EXPECT_NEAR(end[0], e - 0.25, 1e-12);
  }
}

}  // namespace
}  // namespace appell::test
