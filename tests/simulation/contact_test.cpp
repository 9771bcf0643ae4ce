// Contact and friction, against closed forms and published motions.
#include <cmath>
#include <numbers>
#include <numeric>

#include "appell/functions.h"
#include "appell/scene.h"
#include "support.h"

namespace appell::test {
namespace {

constexpr Error::Kind in_motion = Error::Kind::computation;

const std::string on_slope = R"(param m = 2, g = 9.81, alpha = 0.3, mu = 0.4, mus = 0.5, far = 0
coord x = far, y = far
particle block(mass = m, at = [x, y])
gravity g*[sin(alpha), -cos(alpha)]
contact slope(gap = y - far, slip = x', friction = mu, static = mus)
output N = slope.normal, F = slope.friction, mode = slope.state
)";

const std::string thrown_ball = R"(param m = 1, r = 0.1, g = 9.81, mu = 0.2
coord x = 0, y = r, phi = 0
initial x' = 3
body ball(mass = m, at = [x, y], rotate = rotz(phi), shape = sphere(r))
gravity [0, -g]
contact floor(gap = y - r, slip = x' + r*phi', friction = mu)
)";

double last_of(const std::string& text, const std::string& column, double until, const Settings& set = {}) {
  return model(text, set).simulate({.until = until, .tolerance = 1e-10})[column].back();
}

TEST(Contact, WhatSticksDoesNotCreep) {
  for (const char* place : {"far=0", "far=1e6"}) {
    const Trajectory run = model(on_slope, {place}).simulate({.until = 1000});
    EXPECT_EQ(drift(run["x"]), 0);
    EXPECT_NEAR(run["F"].back(), -2 * gravity * std::sin(0.3), 1e-12);
  }
  EXPECT_EQ(drift(model(on_slope, {"alpha=0.45"}).simulate({.until = 1})["x"]), 0);
  EXPECT_NEAR(last_of(on_slope, "x'", 1, {"alpha=0.5"}), gravity * (std::sin(0.5) - 0.4 * std::cos(0.5)), 1e-12);
}

TEST(Contact, ABallSlidesAndThenRollsAndSaysWhen) {
  const Trajectory run = model(thrown_ball).simulate({.until = 2});
  EXPECT_NEAR(run["x'"].back(), 15.0 / 7, 1e-12);
  ASSERT_EQ(run.changes.size(), 1);
  EXPECT_EQ(run.changes[0].what, "sticks");
  EXPECT_NEAR(run.changes[0].t, 6 / (7 * 0.2 * gravity), 1e-9);
  const Scratch here;
  here.write("ball.mech", thrown_ball);
  EXPECT_TRUE(mentions(here.run("appell simulate ball.mech --until 1 --events e.csv -o r.csv && cat e.csv").out,
                       {"t,name,change\n0.43687", ",floor,sticks"}));
  EXPECT_EQ(here.run("appell simulate ball.mech --until 1 --events ball.mech").status, 2);
}

TEST(Contact, SweepsAgreeWithClosedForms) {
  for (const std::optional<double> step : {std::optional<double>(), std::optional(1e-3)}) {
    const SweepTable table =
        model(thrown_ball, {"y=0.3"}).sweep({.until = 3, .vary = {{"mu", 0.1, 0.5, 9}}, .step = step});
    for (const double speed : table["x'"]) EXPECT_NEAR(speed, 15.0 / 7, 1e-6);
  }
}

TEST(Contact, AFlatDiskBearsOnItsWholeRim) {
  const std::string disk = R"(param d = 0.95
coord x = 0, y = 0, z = 0
attitude e = rotz(0)
body D(mass = 1, at = [x, y, z], rotate = e, shape = disk(1))
force(on = D, at = D.point(d*[cos(0.8), sin(0.8), 0]), value = [0, 0, -1])
plane ground(normal = [0, 0, 1])
contact(on = D, against = ground)
)";
  EXPECT_NEAR(model(disk).eval()["z''"], 0, 1e-9);
  EXPECT_NEAR(model(disk, {"d=1.1"}).eval()["z''"], 0.1 / 1.25, 1e-9);  // it tips about a point of the rim
  EXPECT_NEAR(model(disk, {"d=1.1"}).eval()["e.w2'"], std::cos(0.8) * 0.1 / 1.25, 1e-7);
}

TEST(Contact, AParticleFliesOffTheEdgeOfATable) {
  const Trajectory run = model(R"(coord x = 0, z = 0.5
initial x' = 3
particle P(mass = 1, at = [x, 0, z])
body T(mass = 1, shape = box(2, 2, 1))
gravity [0, 0, -10]
contact(on = P, against = T)
)")
                             .simulate({.until = 2});
  EXPECT_NEAR(run["x"].back(), 6, 1e-6);
  EXPECT_NEAR(run["z"].back(), 0.5 - 5 * std::pow(2 - 1.0 / 3, 2), 1e-5);
}

TEST(Contact, NothingPassesThroughAThinWall) {
  const std::string ball = R"(coord x = -1
initial x' = 10
body A(mass = 1, at = [x, 0, 0], shape = sphere(0.01))
body B(mass = 1, shape = box(0.01, 1, 1))
)";
  EXPECT_NEAR(model(ball + "contact(on = A, against = B, stiffness = 1e8)").simulate({.until = 12})["x'"].back(), -10,
              1e-4);
  Model rigid = model(ball + "contact(on = A, against = B, restitution = 1)");
  for (const double step : {0.01, 0.013, 0.017})
    EXPECT_NEAR(rigid.simulate({.until = 1, .step = step})["x'"].back(), -10, 1e-6);
}

TEST(Contact, ACapsuleThroughABoxIsRefused) {
  const std::string skewer = R"(coord z = 0
body A(mass = 1, at = [0, 0, z], shape = capsule([-1, 0, 0], [1, 0, 0], 0.01))
body B(mass = 1, at = [0.3, 0, 0], shape = box(0.2, 1, 0.2))
contact pierced(on = A, against = B)
)";
  EXPECT_TRUE(mentions(error_of([&] { model(skewer).eval(); }), {"'pierced'"}));
}

TEST(Contact, AParticleSlidesFromAFloorOntoARamp) {
  const std::string point =
      "coord x = -1, y = 0\ninitial x' = 4\nparticle P(mass = 1, at = [x, y])\ngravity [0, -10]\n";
  const Trajectory run = model(point + "contact(gap = y - max(0, x))").simulate({.until = 0.5});
  EXPECT_NEAR(run["y"].back(), 2 * 0.25 - 2.5 * 0.25 * 0.25, 1e-7);  // the impact turns (4, 0) into (2, 2)
}

TEST(Contact, ImpactsThatAccumulateAtAKinkEndTheRunThere) {
  const Scratch here;
  here.write("groove.mech", "coord x = -1\nparticle P(mass = 1, at = [x, abs(x)/2])\ngravity [0, -10]");
  EXPECT_TRUE(mentions(here.run("appell simulate groove.mech --until 10").err, {"'abs'", "t = 2.828"}));  // 2√2
}

TEST(Contact, RoundingInAnIdleCoordinateIsNoChaos) {
  const Scratch here;
  here.write("roller.mech", R"(coord x = 0, y = 0, z = 0.1
attitude e = rotx(pi/2)
initial x' = 3
body B(mass = 1, at = [x, y, z], rotate = e, shape = cylinder(0.1, 0.5))
gravity [0, 0, -9.81]
plane p()
contact(on = B, against = p, friction = 0.3)
)");
  const Scratch::Result run = here.run("appell simulate roller.mech --until 1");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err.find("chaos"), std::string::npos) << run.err;
}

TEST(Contact, RestsOnAStiffContactFromFarAbove) {
  const std::string point = "coord y ~ 0.1\nparticle P(mass = 1, at = [0, y])\ngravity [0, -9.81]\n";
  EXPECT_NEAR(model(point + "contact(gap = y, stiffness = 1e9, exponent = 1.5)").equilibrium().values["y"],
              -std::pow(9.81e-9, 2.0 / 3), 1e-14);
}

TEST(Contact, FindsTheLeastFrictionThatHolds) {
  const Scratch here;
  here.write("slope.mech", R"(param mu = 0.3
coord x = 0, y = 0
particle P(mass = 1, at = rotz(0.5)*[x, y])
gravity [0, -9.81]
contact(gap = y, slip = x', friction = mu)
)");
  EXPECT_TRUE(mentions(here.run("appell equilibrium slope.mech --for mu --range").out, {"0.5463", "inf"}));  // tan 0.5
}

TEST(Contact, BouncesDieOutFarFromTheOrigin) {
  const std::string ball = "coord y = 1000001\nparticle P(mass = 1, at = [0, y])\ngravity [0, -9.81]\n";
  const Trajectory run = model(ball + "contact c(gap = y - 1e6, restitution = 0.8)").simulate({.until = 4.1});
  EXPECT_EQ(run["y'"].back(), 0);  // they end after 9 times the first fall, at 4.0637
  EXPECT_NEAR(run["y"].back(), 1e6, 1e-9);
}

TEST(Contact, ADieComesToATrueRest) {
  const std::string die = R"(coord x = 0, y = 0, z = 0.2
attitude e = rot(unit([1, 2, 3]), 1)
initial e.w1 = 20, x' = 1
body D(mass = 0.01, at = [x, y, z], rotate = e, shape = box(0.02, 0.02, 0.02))
plane ground(normal = [0, 0, 1])
contact(on = D, against = ground, friction = 0.6, restitution = 0.5)
gravity [0, 0, -9.81]
)";
  const Trajectory run = model(die).simulate({.until = 3});
  EXPECT_NEAR(run["z"].back(), 0.01, 1e-12);
  for (const char* rate : {"x'", "y'", "z'", "e.w1", "e.w2", "e.w3"}) EXPECT_EQ(run[rate].back(), 0) << rate;
}

TEST(Contact, ARunThatCannotGoOnNamesTheContactAndKeepsItsRows) {
  const Scratch here;
  here.write("jam.mech",
             "coord x = 0\nparticle P(mass = 1, at = [x, 0])\ncontact wall(gap = x)\ncontact ram(gap = 1 - t - x)");
  const Scratch::Result jam = here.run("appell simulate jam.mech --until 2 --every 0.25");
  EXPECT_EQ(jam.status, 1);
  EXPECT_TRUE(mentions(jam.err, {"'wall'", "'ram'", "t = 1"}));
  EXPECT_TRUE(mentions(jam.out, {"\n0.75,"}));
  // Painlevé's rod, which slides with its foot ahead.
  const std::string rod = R"(coord x = 0, y = sin(1), a = 1
initial x' = -1
body B(mass = 1, at = [x, y], rotate = rotz(a), shape = rod([-1, 0], [1, 0]))
gravity [0, -9.81]
let tip = B.point([-1, 0])
contact foot(gap = tip.y, slip = tip.x', friction = 3))";
  EXPECT_TRUE(mentions(error_of([&] { model(rod).simulate({.until = 1}); }), {"'foot'", "Painlevé"}));
  const std::string hopping =
      "coord y = 1\nparticle P(mass = 1, at = [0, y])\ngravity [0, -2]\nevent hop(when = y, action = set(y' = -y'/2))";
  EXPECT_TRUE(
      mentions(error_of([&] { model(hopping).simulate({.until = 5}); }, in_motion), {"'hop'", "without end at t = 3"}));
}

TEST(Contact, AStiffModelIsSteppedImplicitlyThroughContact) {
  // The dashpot to a driven point is stiff. It must overcome friction, so the block lags by mu g/c.
  const Trajectory run = model(on_slope + "force(on = x, value = 1e7*m*(1 + sin(t)/2 - x'))", {"alpha=0", "x'=1"})
                             .simulate({.until = 20, .tolerance = 1e-8});
  EXPECT_GT(run.summary.implicit_steps, 0);
  EXPECT_LT(run.summary.steps, 5000);
  EXPECT_NEAR(run["x'"].back(), 1 + std::sin(20) / 2 - (0.4 * gravity + std::cos(20) / 2) / 1e7, 1e-8);
}

TEST(Contact, CompiledFunctionsTakeTheStatesAndHaveExactSlopes) {
  Model ball = model(thrown_ball + "force(on = ball, value = [-x, -x'^2])");
  Functions functions(ball);
  std::vector<double> y = functions.start, rates(6), slopes(36);
  const std::vector<int> states = functions.reset(0, y);
  EXPECT_EQ(states, std::vector{1});
  const double t = 0;
  const Functions::Arguments at{.t = {&t}, .y = {y.data()}, .contacts = states};
  functions.evaluate(Functions::Kind::rhs, at, {rates.data()});
  EXPECT_NEAR(rates[3], -0.2 * (gravity + 9), 1e-12);
  functions.evaluate(Functions::Kind::jacobian, at, {slopes.data()});
  EXPECT_NEAR(slopes[3 * 6 + 0], -1, 1e-12);
  EXPECT_NEAR(slopes[3 * 6 + 3], -0.2 * 6, 1e-12);
  EXPECT_NEAR(slopes[5 * 6 + 3], -0.2 * 6 / 0.04, 1e-10);
  functions.evaluate(Functions::Kind::conditions, at, {rates.data()});
  EXPECT_GT(rates[0], 0);
}

TEST(Contact, StaticsFindsWhereABodyComesToRest) {
  const std::string crate = R"(param F = 0
coord x ~ 0, y ~ 2, a ~ 0.2
body B(mass = 10, at = [x, y], rotate = rotz(a), shape = box(2, 1, 1))
gravity [0, -10]
force(on = x, value = F)
plane ground(normal = [0, 1])
contact base(on = B, against = ground, friction = 0.3)
output N = base.normal
)";
  const Evaluation rest = model(crate).equilibrium().values;
  EXPECT_NEAR(rest["y"], 0.5, 1e-12);
  EXPECT_NEAR(rest["a"], 0, 1e-12);
  EXPECT_NEAR(rest["N"], 100, 1e-9);
  const std::vector<double> range = model(crate, {"y=0.5", "a=0"}).load_range("F").readings[0].values;
  EXPECT_NEAR(range[0], -30, 1e-8);
  EXPECT_NEAR(range[1], 30, 1e-8);
  EXPECT_NEAR(model(on_slope).load_range("alpha").readings[0].values[1], std::atan(0.5), 1e-9);
  EXPECT_TRUE(
      mentions(error_of([] { model(on_slope, {"alpha=0.6"}).equilibrium(); }, in_motion), {"'slope'", "friction"}));
}

TEST(Contact, FormulasTakeAState) {
  EXPECT_TRUE(same(model(on_slope).derive({.states = {"slope=open"}}).equations,
                   {"m*x'' - m*g*sin(alpha)", "m*y'' + m*g*cos(alpha)"}));
  const Shown shown = model(on_slope).show("x''", {.on_motion = true, .states = {"slope=sliding-"}});
  EXPECT_TRUE(same(shown.value.rows[0], {"g*sin(alpha) + mu*g*cos(alpha)"}));
  EXPECT_TRUE(mentions(to_text(model(on_slope).derive()), {"It sticks while slope.normal > 0 and slope.grip > 0"}));
  EXPECT_TRUE(mentions(error_of([] { model(on_slope).derive({.states = {"slop=open"}}); }), {"did you mean 'slope'"}));
}

TEST(Contact, ASceneHasItsFloorAndItsForces) {
  Scene scene;
  Snapshot last;
  example("quadruped")
      .simulate({.until = 3, .every = 3, .step = 1e-3}, {},
                {[&](const Scene& given) { scene = given; }, [&](const Snapshot& given) { last = given; }});
  EXPECT_EQ(std::ranges::count(scene.guides, Scene::Guide::Kind::plane, &Scene::Guide::kind), 1);
  double support = 0;
  for (const Scene::Arrow& arrow : scene.arrows) support += last.vectors[arrow.force][2];
  EXPECT_NEAR(support, 2.96 * gravity, 0.01);
}

// Legs that cannot spread leave the feet all but redundant, so that they creep together.
TEST(Contact, FeetThatSteerEachOtherComeToRest) {
  Model robot = model(R"(coord x = 0, y = 0, z = 0.35
attitude e = rot([0.6, 0.8, 0], 0.15)
body trunk(mass = 2, at = [x, y, z], rotate = e, shape = box(0.4, 0.2, 0.06))
gravity [0, 0, -9.81]
plane ground(normal = [0, 0, 1])
let down = [0, 0, -0.16]
for i in 1..4
  let fore[i] = pick(i, 1, 1, -1, -1), side[i] = pick(i, 1, -1, 1, -1)
  coord a[i] = 0.7*fore[i], b[i] = -1.4*fore[i]
  body A[i](parent = trunk, mass = 0.12, at = [0.18*fore[i], 0.12*side[i], 0], rotate = roty(a[i]), shape = rod([0, 0, 0], down))
  body B[i](parent = A[i], mass = 0.12, at = down, rotate = roty(b[i]), shape = rod([0, 0, 0], down))
  frame foot[i](parent = B[i], at = down)
  force(on = a[i], value = 6*(0.7*fore[i] - a[i]) - 0.15*a[i]')
  force(on = b[i], value = 6*(-1.4*fore[i] - b[i]) - 0.15*b[i]')
  contact(on = foot[i], against = ground, friction = 0.8)
end
)");
  const double stepped = robot.simulate({.until = 1.2, .step = 1e-4})["z"].back();
  EXPECT_NEAR(robot.simulate({.until = 1.2, .tolerance = 1e-6})["z"].back(), stepped, 1e-4);
}

TEST(ContactExamples, TheWoodpeckerSettlesIntoACycleThatGravityPaysFor) {
  const Trajectory run = example("woodpecker").simulate({.until = 3, .section = "swing"});
  const std::size_t last = run["t"].size() - 1;
  EXPECT_NEAR(run["t"][last] - run["t"][last - 1], 0.145, 0.002);
  EXPECT_NEAR(run["b"][last], run["b"][last - 1], 1e-4);
  EXPECT_LT(run["y"][last], run["y"][last - 1] - 0.01);
}

TEST(ContactExamples, TheTippeTopTurnsOverAndKeepsJellettsIntegral) {
  const Trajectory run = example("tippe_top").simulate({.until = 6, .tolerance = 1e-8});
  EXPECT_LT(run["upright"].back(), -0.9);
  EXPECT_LT(drift(run["jellett"]), 1e-6 * run["jellett"][0]);
}

TEST(ContactExamples, TheClutchKeepsTheMomentumAndTurnsEnergyIntoHeat) {
  const Trajectory run = example("clutch").simulate({.until = 4, .tolerance = 1e-10});
  const double start = 2000 * std::numbers::pi / 30, speed = (0.25 * start + 80 * 4) / 1.75;
  EXPECT_NEAR(run["b'"].back(), speed, 1e-7);
  EXPECT_NEAR(run["heat"].back(), 0.125 * start * start + 80 * run["a"].back() - 0.875 * speed * speed, 1e-4);
}

TEST(ContactExamples, TheWalkerHasItsPublishedGait) {
  const Trajectory run = example("passive_walker").simulate({.until = 40, .tolerance = 1e-9, .section = "strike"});
  EXPECT_NEAR(run["theta"].back(), 0.200311, 2e-6);
  EXPECT_NEAR(run["theta'"].back() / std::sqrt(gravity), -0.199832, 2e-6);
}

TEST(ContactExamples, TheQuadrupedLandsAndStands) {
  const Trajectory run = example("quadruped").simulate({.until = 3, .tolerance = 1e-6});
  for (const char* foot : {"load[1]", "load[2]", "load[3]", "load[4]"})
    EXPECT_NEAR(run[foot].back(), 2.96 * gravity / 4, 1.5);
}

}  // namespace
}  // namespace appell::test
