// Runs into the past. The oracles are closed forms.
#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

// x = (sin 2t)/4 + |t + 1|³/6 − 1/6 has the acceleration −sin 2t + |t + 1|.
TEST(Backward, FollowsTimeThroughASwitch) {
  Model subject =
      model("param k = 1\ncoord x = 0\ninitial x' = 1\nkinetic x'^2/2\nforce(on = x, value = k*abs(t + 1) - sin(2*t))");
  const double x = std::sin(-6.0) / 4 + 7.0 / 6;
  const Trajectory run = subject.simulate({.until = -3, .every = 1, .tolerance = 1e-10});
  EXPECT_EQ(run["t"], (std::vector<double>{0, -1, -2, -3}));
  EXPECT_NEAR(run["x"].back(), x, 1e-8);
  const SweepTable runs = subject.sweep({.until = -3, .vary = {{"k", 1, 1, 1}}, .min = {"t"}, .tolerance = 1e-10});
  EXPECT_NEAR(runs["x"][0], x, 1e-8);
  EXPECT_EQ(runs["t"][0], -3);
}

TEST(Backward, KeepsAMovingConstraintAndStopsAtAnEvent) {
  const Trajectory run = model(
                             "coord x = 0, y ~ 0\ninitial x' = 2\nparticle P(mass = 1, at = [x, y])\n"
                             "constraint y = t^3\nevent(when = y + 8, action = stop)")
                             .simulate({.until = -5, .tolerance = 1e-10});
  EXPECT_NEAR(run["t"].back(), -2, 1e-8);
  EXPECT_NEAR(run["x"].back(), -4, 1e-8);
  EXPECT_NEAR(run["y'"].back(), 12, 1e-7);
}

// A ball at the top of a hop of 5 m left the floor 1 s ago at 10 m/s, met it at 20 m/s, and was at rest 2 s before.
TEST(Backward, UndoesABounce) {
  const std::string ball = "coord y = 5\nkinetic y'^2/2\npotential 10*y\nevent(when = y, action = bounce(0.5))";
  EXPECT_NEAR(model(ball).simulate({.until = -3, .tolerance = 1e-10})["y"].back(), 20, 1e-7);
  EXPECT_TRUE(mentions(error_of([&] { model(replaced(ball, "0.5", "0")).simulate({-3}); }, Error::Kind::computation),
                       {"at t = -1", "before"}));
}

}  // namespace
}  // namespace appell::test
