// Servos. Each oracle is the programme's own solution, put into equations of motion written by hand.
#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

constexpr const char* slider = "input F\ncoord x = 1\nparticle P(mass = 2, at = [x, 0])\n";

/// The same value from every method, after a run.
void expect_after(Model subject, double t, const std::map<std::string, double>& wanted) {
  std::vector<std::string> all = methods();
  all.emplace_back();
  for (const std::string& method : all) {
    SimulateOptions options{t, t / 4, 1e-11};
    options.numeric.method = method;
    const Trajectory motion = subject.simulate(options);
    for (const auto& [name, value] : wanted)
      EXPECT_NEAR(motion[name].back(), value, 1e-7 * (1 + std::abs(value))) << name << " by " << method;
  }
}

Model slider_with(const std::string& lines, const Settings& set = {}) { return model(slider + lines, set); }

TEST(Servos, BringACarToItsSpeed) {
  const double w = -5 * std::exp(-1.0), slope = std::acos(-1.0) / 60;
  Model car = example("cruise_control");
  expect_after(example("cruise_control"), 2,
               {{"s'", 25 + w}, {"F", -600 * w + 0.4 * (25 + w) * (25 + w) + 1200 * 9.81 * std::sin(slope)}});
  EXPECT_TRUE(same(car.show("F", true).value.rows[0], {"-m*k*(s' - v0) + c*s'^2 + m*g*sin(slope)"}));
  EXPECT_TRUE(same({car.derive().servos.at(0).equation}, {"s'' + k*(s' - v0)"}));
  EXPECT_EQ(car.check().servos.at(0).order, 1);
}

TEST(Servos, AreSolvedTogetherWhicheverInputEachNames) {
  const std::string text =
      "input F, G\ncoord x = 0, y = 1\ninitial x' = 1\nparticle P(mass = 2, at = [x, y])\n"
      "force(on = P, value = [G, F + G])\nservo(hold = x - sin(t), by = F)\nservo(hold = y - cos(t), by = G)";
  expect_after(model(text), 1, {{"G", -2 * std::sin(1.0)}, {"F", 2 * std::sin(1.0) - 2 * std::cos(1.0)}});
}

TEST(Servos, WorkUnderConstraintsThatChangeTheirIndependentVariables) {
  const std::string text =
      "input T\ncoord x = 1, y = 0\ninitial y' = 2\nparticle P(mass = 3, at = [x, y])\ngravity [0, -10]\n"
      "constraint rod: x^2 + y^2 = 1\nconstraint again: 2*x^2 + 2*y^2 = 2\nforce(on = P, value = T*[-y, x])\n"
      "speed w = x*y' - y*x'\nservo(hold = w - 2, by = T)";
  expect_after(model(text), 2, {{"x", std::cos(4.0)}, {"T", 30 * std::cos(4.0)}});
}

TEST(Servos, HoldABodysSpin) {
  const std::string text =
      "input T[1], T[2], T[3]\nattitude e\ninitial e.w1 = 1, e.w2 = 2, e.w3 = 3\n"
      "body B(rotate = e, mass = 1, inertia = [2, 3, 4])\ntorque(on = B, value = e*[T[1], T[2], T[3]])\n"
      "servo(hold = e.w1 - 1, by = T[1])\nservo(hold = e.w2 - 2, by = T[2])\nservo(hold = e.w3 - 3, by = T[3])";
  expect_after(model(text), 1, {{"T[1]", 6}, {"T[2]", -6}, {"T[3]", 2}});  // ω × Iω
}

TEST(Servos, ReachThroughAnActuatorAndASpring) {
  // (d/dt + 1)³ x = 0 from x = 1 at rest; i = 2 x'', and F = i' + i.
  Model lagging = slider_with(
      "state i = 0\node i' = F - i\nforce(on = x, value = i)\nservo(hold = x, by = F, erugin = -3*x'' - 3*x' - x)");
  EXPECT_TRUE(same(lagging.show("F", true).value.rows[0], {"-2*i - 6*x' - 2*x"}));
  expect_after(std::move(lagging), 1, {{"x", 2.5 / std::exp(1.0)}, {"F", 0}});

  Model elastic = example("elastic_drive");
  EXPECT_EQ(elastic.check().servos.at(0).order, 4);
  const double kt = 4;  // (d/dt + k)⁴ w = 0 from w = −1 at rest
  expect_after(std::move(elastic), 1, {{"load", 1 - (1 + kt + kt * kt / 2 + kt * kt * kt / 6) * std::exp(-kt)}});
}

TEST(Servos, ReachThroughAnActuatorWhereverAConstrainedMotionGoes) {
  const std::string text =
      "input u\nstate T = 30\ncoord x = 1, y = 0\ninitial y' = 2\nparticle P(mass = 3, at = [x, y])\ngravity [0, -10]\n"
      "constraint x^2 + y^2 = 1\node T' = u\nforce(on = P, value = T*[-y, x])\nservo(hold = x*y' - y*x' - 2, by = u)\n"
      "output jerk = x'''";
  expect_after(model(text), std::acos(-1.0), {{"T", 30}, {"u", 0}, {"jerk", 0}});
  expect_after(model(text), std::acos(0.0) / 2, {{"T", 0}, {"u", -60}, {"jerk", 8}});  // on the other axis
}

TEST(Servos, HoldALongArmLevel) {
  const Evaluation torques =
      model(
          "frame b[0]()\ngravity [0, -10]\nfor i in 1..40\ninput T[i]\ncoord q[i] = 0\n"
          "body b[i](parent = b[i - 1], at = [1, 0], rotate = rotz(q[i]), mass = 1, shape = rod([0, 0], [1, 0]))\n"
          "force(on = q[i], value = T[i])\nservo(hold = q[i], by = T[i])\nend")
          .eval();
  EXPECT_NEAR(torques["T[1]"], 400 * 20, 1e-3);  // the mass matrix is ill-conditioned
  EXPECT_NEAR(torques["T[40]"], 5, 1e-3);
}

TEST(Servos, HoldAConstraintForceAndDriveAConstraint) {
  Model pressing = slider_with(
      "force(on = x, value = F - 3)\nconstraint wall: x = 1 + t^2\nservo(hold = wall.multiplier - 5, by = F)");
  EXPECT_TRUE(same(pressing.show("F", true).value.rows[0], {"12"}));
  expect_after(std::move(pressing), 1, {{"F", 12}});
  expect_after(slider_with("state v = 0\node v' = F\nconstraint belt: x' = v\nservo(hold = x - cos(t), by = F)\n"
                           "output pull = -belt.multiplier"),
               1, {{"F", -std::cos(1.0)}, {"pull", -2 * std::cos(1.0)}});
}

TEST(Servos, SolveForInputsThatEnterNonlinearly) {
  const std::string hover = "force(on = x, value = F^2 - 9 - t)\nservo(hold = x - 1, by = F)";
  expect_after(slider_with(hover), 7, {{"F", 4}});
  EXPECT_LT(slider_with(hover).simulate({7, 7, 1e-11}).summary.steps, 200);  // its acceleration is mere rounding
  expect_after(slider_with(hover, {"F=-1"}), 7, {{"F", -4}});
  expect_after(slider_with("force(on = x, value = F*abs(F))\nservo(hold = x - cos(t), by = F)"), 3,
               {{"F", std::sqrt(-2 * std::cos(3.0))}});
  EXPECT_TRUE(mentions(error_of([&] { slider_with(hover).show("F", true); }), {"F", "no closed form"}));
}

TEST(Servos, AreSeenByTheInputsAndOutputsThatReadThem) {
  const std::string text =
      "input G = 2*F + 1\nforce(on = x, value = G)\nservo(hold = x - cos(t), by = F)\noutput power = G*x', jerk = x'''";
  expect_after(slider_with(text), 1, {{"F", -std::cos(1.0) - 0.5}, {"power", std::sin(2.0)}, {"jerk", std::sin(1.0)}});
  EXPECT_TRUE(same(slider_with(text).show("G", true).value.rows[0], {"-2*cos(t)"}));
}

TEST(Servos, FollowAStiffErugin) {
  const Trajectory motion =
      slider_with("force(on = x, value = F)\nlet w = x' - sin(t)\nservo(hold = w, by = F, erugin = -1e6*w)")
          .simulate({10, 1, 1e-9});
  EXPECT_GT(motion.summary.implicit_steps, 0);
  EXPECT_NEAR(motion["x"].back(), 2 - std::cos(10.0), 1e-6);
}

TEST(Servos, SayWhenTheyCannotSteer) {
  const std::string hold = "\nservo s(hold = x - cos(t), by = F)";
  const auto at_start = [](const std::string& lines) { return error_of([&] { slider_with(lines).eval(); }); };
  EXPECT_TRUE(mentions(at_start("potential x^4" + hold), {"m.mech:5", "F cannot steer", "'s'", "at all"}));
  EXPECT_TRUE(mentions(at_start("coord y\nparticle Q(mass = 0.7, at = [y, 0])\npotential (x - y)^4\n"
                                "force(on = P, value = [F, 0], against = Q)\nservo(hold = system.com.x, by = F)"),
                       {"at all"}));
  EXPECT_TRUE(mentions(at_start("input G\nforce(on = x, value = F + G)\nservo(hold = x'', by = G)" + hold),
                       {"at any state", "G"}));
  EXPECT_TRUE(mentions(at_start("force(on = x, value = F*cos(pi*x/2))" + hold), {"at the start", "no effect"}));
  EXPECT_TRUE(mentions(at_start("force(on = x, value = sin(F))" + hold), {"at the start", "no value"}));
  EXPECT_TRUE(mentions(at_start("input d = t\nstate i\node i' = F\nforce(on = x, value = i + d)" + hold),
                       {"derivative", "'d'"}));

  for (const char* force :
       {"F*(1 - t)", "F*(1 - t)^2", "if(t < 1, F, 0)", "sin(F) - 2*cos(t) - t", "min(F, 1) - 2*cos(t) - t"}) {
    const auto run = [&] { slider_with(std::string("force(on = x, value = ") + force + ")" + hold).simulate({1.77}); };
    EXPECT_TRUE(mentions(error_of(run, Error::Kind::computation), {"F cannot steer", "beyond t = 1\n"})) << force;
  }
}

TEST(Servos, WantAnEruginFunctionThatVanishesOnTheProgramme) {
  const auto start = [](const std::string& erugin) {
    return slider_with(
               "force(on = x, value = F)\nlet w = x^3 - 2 - sin(t)\nservo s(hold = w, by = F, erugin = " + erugin + ")")
        .eval();
  };
  for (const char* wrong : {"1", "-w + 1e-6", "-x'", "-w' - x", "x''/2"})
    EXPECT_TRUE(mentions(error_of([&] { start(wrong); }), {"'s'", "does not vanish"})) << wrong;
  EXPECT_NEAR(start("-sign(w)*sqrt(abs(w)) - sign(w')")["F"], 4.0 / 3, 1e-12);  // w'' = 3 x'' = 2
}

}  // namespace
}  // namespace appell::test
