// A spin with no inertia and no load is held, and the rest moves as if it were not there.
#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

/// A rod that hangs from a ball joint: theta'' = −(3 g/2 l) sin theta.
const char* const hanging_rod = R"(
param l = 2, m = 3
attitude e = rotx(0.5)
body bar(rotate = e, mass = m, shape = rod([0, 0, 0], [0, 0, -l]))
gravity [0, 0, -9.81]
)";

TEST(IdleSpin, ARodOnABallJointSwingsInAnyUnits) {
  for (const double l : {2.0, 2e-9, 2e9}) {
    std::string said;
    const Evaluation got =
        noted_model(hanging_rod, said,
                    {"l=2*10^" + std::to_string(std::lround(std::log10(l / 2))), "e.w3=7", "m=1e-12"})
            .eval();
    EXPECT_NEAR(got["e.w1'"] * l, -1.5 * gravity * std::sin(0.5), 1e-12);
    EXPECT_NEAR(got["e.w3'"], 0, 1e-12);
    EXPECT_TRUE(mentions(said, {"note", "'bar'", "held"}));
  }
  for (const std::string& method : methods())
    EXPECT_NEAR(model(hanging_rod).eval({method})["e.w1'"], -0.75 * gravity * std::sin(0.5), 1e-12) << method;
}

// The ends of a link slide on two axes. With a rod of mass 3 and an end of mass 1, T = (1 + x²) angle'²/2 or
// x² angle'²/2, where x is the cosine of the angle.
TEST(IdleSpin, ALinkBetweenTwoBallJointsKeepsTheEnergy) {
  for (const char* link : {"body link(at = [x, 0, 0], rotate = e, mass = 3, shape = rod([0, 0, 0], [-3, 0, 4]/5))",
                           "frame link(at = [x, 0, 0], rotate = e)"}) {
    const Trajectory run =
        model(std::string("coord x = 0.6, z ~ 0.8\nattitude e ~ rotx(0)\n") + link +
              "\nparticle A(mass = 1, at = [x, 0, 0])\nparticle B(mass = 1, at = [0, 0, z])\ngravity [0, 0, -9.81]\n"
              "constraint link.point([-3, 0, 4]/5) = B.origin\noutput E = system.energy")
            .simulate({0.5, 0.1, 1e-10});
    EXPECT_LT(drift(run["E"]), 1e-7) << link;
    EXPECT_GT(drift(run["z"]), 0.3) << link;
  }
}

TEST(IdleSpin, ARodBounces) {
  const Trajectory run = model(std::string(hanging_rod) +
                               "event wall(when = bar.com.y, action = bounce(1))\noutput E = "
                               "system.energy, y = bar.com.y")
                             .simulate({1, 0.1, 1e-10});
  EXPECT_LT(drift(run["E"]), 1e-7);
  EXPECT_GT(run["y"].back(), 0);
}

TEST(IdleSpin, ALoadOnItOrAJointThatMovesNothingIsAnError) {
  for (const char* more : {"torque(on = bar, value = 1e-9*bar.z)", "torque(on = bar, value = if(t > 1, 1, 0)*bar.z)",
                           "dissipation e.w3^2", "coord phi", "attitude f = rotx(0)\nframe F(rotate = f)"})
    EXPECT_TRUE(mentions(error_of([&] { model(std::string(hanging_rod) + more).eval(); }), {"no unique"})) << more;
}

}  // namespace
}  // namespace appell::test
