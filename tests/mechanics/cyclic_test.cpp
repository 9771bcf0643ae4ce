// A motion in one plane passes the pole of its coordinates, and the azimuth keeps its value.
#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

const char* const polar_pendulum = R"(
coord theta = 0.9, phi = 0.2
particle P(mass = 1, at = 2*[sin(theta)*cos(phi), sin(theta)*sin(phi), -cos(theta)])
gravity [0, 0, -9.81]
)";

TEST(CyclicAngles, APlaneSwingKeepsItsAzimuth) {
  for (const char* more :
       {"", "force(on = P, value = -0.1*norm(P.origin')*P.origin')", "force(on = phi, value = if(t > 20, sin(phi), 0))",
        "frame top(at = [0, 0, 3])\nspring(from = top, to = P, stiffness = 1, length = 2, damping = 0.1)",
        "coord a = 0.3, b = 0.2\nparticle Q(parent = P, mass = 2, at = [sin(a)*cos(b), sin(a)*sin(b), -cos(a)])"}) {
    const Trajectory run = model(std::string(polar_pendulum) + more).simulate({5, 0.5, 1e-9});
    EXPECT_EQ(drift(run["phi"]), 0) << more;
    EXPECT_GT(drift(run["theta"]), 1) << more;
  }
  for (const std::string& method : methods()) EXPECT_EQ(model(polar_pendulum).eval({method})["phi''"], 0) << method;
}

TEST(CyclicAngles, AnOscillatorPassesTheOrigin) {
  const Trajectory run =
      model(
          "coord r = 1, phi = 0.7\nparticle P(mass = 1, at = r*[cos(phi), sin(phi)])\npotential dot(P.origin, "
          "P.origin)/2")
          .simulate({10, 10, 1e-10});
  EXPECT_NEAR(run["r"].back(), std::cos(10), 1e-8);
  EXPECT_EQ(run["phi"].back(), 0.7);
}

TEST(CyclicAngles, ALoadStillSeesTheAzimuth) {
  const double s = std::sin(0.9), c = std::cos(0.9);
  const Evaluation got =
      model(std::string(polar_pendulum) + "force(on = P, value = [3, 0, 0])", {"theta'=2", "phi'=5"}).eval();
  EXPECT_NEAR(got["phi''"], -20 * c / s - 1.5 * std::sin(0.2) / s, 1e-13);
  EXPECT_NEAR(got["theta''"], 25 * s * c - gravity / 2 * s + 1.5 * c * std::cos(0.2), 1e-13);
}

}  // namespace
}  // namespace appell::test
