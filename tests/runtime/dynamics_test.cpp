// Accelerations and constraint forces, by every method, against Newton's laws worked by hand and published figures.
#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "support.h"

namespace appell::test {
namespace {

using std::cos;
using std::sin;
using std::numbers::pi;

void expect_all(Model subject, const std::map<std::string, double>& expected, double tolerance = 1e-11) {
  std::vector<std::string> all = methods();
  all.emplace_back();
  for (const std::string& method : all) {
    for (const Backend backend : backends()) {
      const Evaluation got = subject.eval({method, backend});
      for (const auto& [name, value] : expected)
        EXPECT_NEAR(got[name], value, tolerance * (1 + std::abs(value))) << name << " by " << method;
    }
  }
}

// Unit masses under a.x = 0 have the accelerations F - a (a.F)/(a.a), however slight a coefficient is.
TEST(Dynamics, AWeaklyBoundCoordinateCostsNoDigits) {
  for (const double e : {1e-4, 3e-7, 1e-9}) {
    const double share = (1 + 2 * 0.7 + 3 * e) / (1 + 0.49 + e * e);
    expect_all(model("param e\ncoord z, x, y\nparticle P(mass = 1, at = [x, y, z])\nforce(on = P, value = [1, 2, 3])\n"
                     "constraint x + 0.7*y + e*z = 0",
                     {fmt::format("e={}", e)}),
               {{"x''", 1 - share}, {"y''", 2 - 0.7 * share}, {"z''", 3 - e * share}}, 1e-13);
  }
}

// Under x + y + z = 0, each acceleration is (F - lambda)/m, with lambda = sum(F/m)/sum(1/m).
TEST(Dynamics, AHeavyCoordinateCostsTheLightOnesNoDigits) {
  const double lambda = (1 / 0.3 + 2 / 0.7) / (1e-11 + 1 / 0.3 + 1 / 0.7);
  expect_all(
      model("coord x, y, z\nkinetic (1e11*x'^2 + 0.3*y'^2 + 0.7*z'^2)/2\npotential -y - 2*z\nconstraint x + y + z = 0"),
      {{"y''", (1 - lambda) / 0.3}, {"z''", (2 - lambda) / 0.7}}, 1e-13);
}

TEST(Dynamics, SliderOnAContinuousRod) {
  const double m1 = 1, m2 = 2, l = 1.5, T = 18, rho = 0.5, theta = pi / 6, v = 0.8, w = 2;
  const double moment = T - (m1 * l / 2 + m2 * rho) * gravity * cos(theta) - 2 * m2 * rho * v * w;
  expect_all(example("slider_on_rod"),
             {{"rho''", rho * w * w - gravity * sin(theta)}, {"theta''", moment / (m1 * l * l / 3 + m2 * rho * rho)}});
}

TEST(Dynamics, BeadOnADrivenHoop) {
  expect_all(example("bead_on_spinning_hoop"), {{"theta''", 36 * sin(0.4) * cos(0.4) - gravity / 0.5 * sin(0.4)}});
}

TEST(Dynamics, EulersEquations) {
  expect_all(model("attitude e = rot([1, 2, 3], 1)\ninitial e.w1 = 1, e.w2 = -2, e.w3 = 3\nbody B(mass = 1, inertia = "
                   "[2, 3, 4], rotate = e)\n"
                   "torque(on = B, value = 5*B.x)"),
             {{"e.w1'", (5 + 6) / 2.0}, {"e.w2'", 6 / 3.0}, {"e.w3'", 2 / 4.0}});
}

TEST(Dynamics, AWrittenKineticEnergyNeedNotBeQuadratic) {
  expect_all(model("coord x\ninitial x' = 0.6\nkinetic -sqrt(1 - x'^2)\nforce(on = x, value = 2)"),
             {{"x''", 2 * 0.8 * 0.8 * 0.8}});
}

TEST(Dynamics, AContinuumThatBendsTakesQuadrature) {
  // An arc of curvature k, nearly straight: its inertia in k is the integral of (s^2/2)^2.
  expect_all(model("coord k = 1e-7\ncontinuum C(over = s, from = 0, to = 1, density = 1, at = [integral(r, 0, s, "
                   "cos(k*r)), integral(r, 0, s, sin(k*r))])\n"
                   "force(on = k, value = 1)"),
             {{"k''", 20}}, 1e-9);
}

TEST(Dynamics, SpringsDampersAndLoadsAgainstAnotherBody) {
  expect_all(model("coord x = 3, y = 4, a\ninitial x' = 1, y' = 2\nparticle P(mass = 2, at = [x, y])\nbody B(mass = 1, "
                   "inertia = 5, rotate = rotz(a))\n"
                   "spring(from = world, to = P, stiffness = 10, damping = 5, length = 4)\nforce(on = P, value = [0, "
                   "1], against = B)"),
             {{"x''", -21 * 0.6 / 2}, {"y''", (-21 * 0.8 + 1) / 2}, {"a''", -3 / 5.0}});
}

TEST(Dynamics, TheLaddersWallForce) {
  const double phi = 0.6, w = 1.2, m = 10, l = 3;
  expect_all(example("sliding_ladder", {"phi=0.6", "phi'=1.2"}),
             {{"phi''", 3 * gravity * sin(phi) / (2 * l)},
              {"NB", 0.75 * m * gravity * sin(phi) * cos(phi) - m * l * w * w * sin(phi) / 2}});
}

TEST(Dynamics, RedundantRowsShareTheirForceByLeastNorm) {
  // lambda_a + 2 lambda_b = -10, and the least norm is along (1, 2).
  expect_all(model("coord x, y\ninitial x' = 1\nparticle P(mass = 1, at = [x, y])\ngravity [0, -10]\nconstraint a: y = "
                   "0\nconstraint b: [2*y, 0] = 0\n"
                   "output la = a.multiplier, lb = b.multiplier"),
             {{"la", -2}, {"lb.x", -4}, {"lb.y", 0}});
}

TEST(Dynamics, AMovingConstraintAndAMasslessCoordinate) {
  expect_all(model("coord x, a\nparticle P(mass = 2, at = [x, 0])\nconstraint x = sin(a)\nconstraint drive: a = 0.5 + "
                   "3*t\noutput torque = drive.multiplier"),
             {{"x''", -9 * sin(0.5)}, {"torque", 18 * sin(0.5) * cos(0.5)}});
}

TEST(Dynamics, AMovablePulleyWithItsRopeInLengths) {
  expect_all(
      model(
          "coord x = 3, y ~ 4\nparticle A(mass = 1, at = [0, x])\nparticle B(mass = 1, at = [1, y])\ngravity [0, 10]\n"
          "constraint norm(A.origin) + norm(A.origin - [0, 2]) + norm(B.origin - [1, 0]) = 8"),
      {{"x''", -2}, {"y''", 4}});
}

TEST(Dynamics, UnitsDoNotMatter) {
  for (const char* R : {"R=1e-9", "R=6.4e6", "R=1.5e11"}) {
    Model bead = model(
        "param R\ncoord x, y, a = 1\nparticle P(mass = 1, at = [x, y])\ngravity [0, -1]\nconstraint [x, y] = "
        "R*[sin(a), -cos(a)]",
        {R});
    EXPECT_EQ(bead.check().freedoms, 1) << R;
    expect_all(std::move(bead), {{"x''", -sin(1) * cos(1)}});
  }
  expect_all(model("coord x = 1e7 + 0.6, y ~ -1\nparticle P(mass = 1, at = [x, y])\ngravity [0, -1]\nconstraint (x - "
                   "1e7)^2 + y^2 = 1"),
             {{"x''", -0.48}}, 1e-7);
  expect_all(example("third_order_jerk", {"m=2e-20", "c=50e-20"}), {{"x''", -2.5 - 0.5 * (gravity - 1)}});
  // The constraint is linear to rounding at rates near 1, and at 0.6 c its slope is 1/0.8^3.
  expect_all(model("const c = 3e8\ncoord x, y\ninitial x' = 0.6*c\nkinetic (x'^2 + y'^2)/2\nforce(on = x, value = "
                   "1)\nconstraint y' = x'/sqrt(1 - x'^2/c^2)"),
             {{"x''", 1 / (1 + std::pow(0.8, -6))}});
}

TEST(Dynamics, AModelNeedsNoCoordinates) {
  expect_all(model("particle P(mass = 2, at = [cos(3*t), 0])\noutput F = P.reaction"), {{"F.x", -18}});
}

TEST(Dynamics, TheSleighInItsSpeeds) {
  const double m = 3, J = 0.4, a = 0.5, u = -1, w = 2;
  expect_all(example("chaplygin_sleigh"), {{"u'", a * w * w}, {"w'", -m * a * u * w / (J + m * a * a)}});
}

TEST(Dynamics, ChetaevsRule) { expect_all(example("appell_hamel"), {{"z'", 2.5}, {"z''", -gravity * 0.25 / 1.25}}); }

TEST(Dynamics, OfSeveralAccelerationsThatOfLeastConstraint) {
  // On the circle of radius 5, the point nearest to the free acceleration (-6, -8).
  expect_all(model("coord x, y\nparticle P(mass = 2, at = [x, y])\ngravity [-6, -8]\nconstraint x''^2 + y''^2 = 25"),
             {{"x''", -3}, {"y''", -4}});
}

TEST(Dynamics, ThirdOrderStartsFromItsExtraValue) {
  expect_all(example("third_order_jerk"), {{"z''", -1}, {"x''", -2.5 - 0.5 * (gravity - 1)}});
}

TEST(Dynamics, TheBenchmarkBicycle) {
  // Basu-Mandal, Chatterjee and Papadopoulos, Proc. R. Soc. A 463 (2007), table 1, in this model's angles.
  expect_all(example("bicycle", {"lean=pi/2-0.9501292851472", "steer=-0.2311385135743", "lean'=-0.6068425835418",
                                 "steer'=-0.4859824687093", "rear'=-8.912989661489"}),
             {{"lean''", 7.8555281128244}, {"steer''", 4.6198904039403}, {"rear''", -1.8472554144217}}, 1e-9);
}

TEST(Dynamics, TheReactionOfAPlateWhoseStringIsCut) {
  expect_all(model("param b = 0.5\ncoord phi\nbody plate(mass = 4, rotate = rotz(phi), com = [-b/2, -b/2], inertia = "
                   "4*b^2/6)\ngravity [0, -9.81]\noutput R = plate.reaction"),
             {{"R.x", 3 * 4 * gravity / 8}, {"R.y", 5 * 4 * gravity / 8}});
}

TEST(Dynamics, NoUniqueAccelerationNamesTheCoordinates) {
  const auto message = [](const std::string& text) { return error_of([&] { model(text).eval(); }); };
  EXPECT_TRUE(mentions(message("coord x, idle\nparticle P(mass = 1, at = [x, 0])"), {"idle has no unique"}));
  EXPECT_TRUE(mentions(
      message("coord a = 1, b, c = 2\nbody B(mass = 1, inertia = [2, 3, 4], rotate = rotz(a)*rotx(b)*rotz(c))"),
      {"a and c", "attitude"}));
  EXPECT_TRUE(
      mentions(message("coord x\nkinetic x'^2\nconstraint one: x'' = 1\nconstraint two: x'' = 2"), {"'one'", "'two'"}));
  EXPECT_TRUE(mentions(message("coord x = 1\nkinetic x'^2\npotential x\nconstraint flat: (x - 1)^2 = 0"),
                       {"'flat'", "singular"}));
  EXPECT_TRUE(mentions(message("coord x\nkinetic -x'^2"), {"negative"}));
  EXPECT_TRUE(
      mentions(message("coord x, y\nkinetic x'^2 + y'^2\nforce(on = x, value = sign(y))\nconstraint x''' = y'''"),
               {":3:", "switch"}));
}

}  // namespace
}  // namespace appell::test
