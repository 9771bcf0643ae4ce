// What the scene says to draw, against the geometry that each model was written from.
#include "appell/scene.h"

#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

using GuideKind = Scene::Guide::Kind;

struct Picture {
  explicit Picture(Model model, double until = 0.01) {
    model.simulate({until}, {},
                   {[&](const Scene& given) { scene = given; }, [&](const Snapshot& given) { last = given; }});
  }

  Scene scene;
  Snapshot last;
};

testing::AssertionResult lies_at(const Scene::Point& a, const Scene::Point& b) {
  if (std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) < 1e-6) return testing::AssertionSuccess();
  return testing::AssertionFailure() << testing::PrintToString(a) << " is not " << testing::PrintToString(b);
}

TEST(Picture, ABeadHasItsHoopAndNoLink) {
  const Scene scene = Picture(example("bead_on_spinning_hoop", {"R=0.7"})).scene;
  ASSERT_EQ(scene.guides.size(), 1U);
  EXPECT_EQ(scene.guides[0].kind, GuideKind::circle);
  EXPECT_EQ(scene.frames[scene.guides[0].frame].name, "hoop");
  EXPECT_NEAR(scene.guides[0].radius, 0.7, 1e-9);
  EXPECT_NEAR(std::abs(scene.guides[0].axis[1]), 1, 1e-9);
  for (const Scene::Link& link : scene.links) EXPECT_NE(scene.frames[link.to.frame].name, "bead");
}

TEST(Picture, APendulumHasALinkAndItsCartARail) {
  const Scene scene = Picture(example("cart_pendulum")).scene;
  ASSERT_EQ(scene.links.size(), 1U);
  EXPECT_EQ(scene.frames[scene.links[0].from.frame].name, "cart");
  EXPECT_EQ(scene.frames[scene.links[0].to.frame].name, "bob");
  ASSERT_EQ(scene.guides.size(), 1U);
  EXPECT_EQ(scene.guides[0].kind, GuideKind::line);
  EXPECT_NEAR(std::abs(scene.guides[0].axis[0]), 1, 1e-12);
}

TEST(Picture, ADistanceThatOnlyHappensToStayIsNoLink) {
  const Scene scene = Picture(model("coord r = 1, a = 0\ninitial a' = 1\npotential -1/r\n"
                                    "particle P(mass = 1, at = r*[cos(a), sin(a)])"))
                          .scene;
  EXPECT_TRUE(scene.links.empty());
}

TEST(Picture, AConstraintGivesItsSphereAndItsForce) {
  const Picture picture(example("particle_leaves_sphere"));
  ASSERT_EQ(picture.scene.guides.size(), 1U);
  EXPECT_EQ(picture.scene.guides[0].kind, GuideKind::sphere);
  EXPECT_NEAR(picture.scene.guides[0].radius, 2, 1e-6);
  EXPECT_TRUE(lies_at(picture.scene.guides[0].origin, {0, 0, 0}));
  EXPECT_TRUE(picture.scene.links.empty());
  // N = m (g cos θ − v²/R), outward, where v² = v₀² + 2 g (R − z).
  const Scene::Point p = picture.last.poses[1].origin;
  const double N = 0.5 * (gravity * p[2] / 2 - (2.25 + 2 * gravity * (2 - p[2])) / 2);
  EXPECT_TRUE(
      lies_at(picture.last.vectors.at(picture.scene.arrows.at(0).force), {N * p[0] / 2, N * p[1] / 2, N * p[2] / 2}));
}

TEST(Picture, AnyOtherWireIsAPolyline) {
  const Scene scene = Picture(model("coord x = 1\nparticle P(mass = 1, at = [x, x^2])")).scene;
  ASSERT_EQ(scene.guides.at(0).lines.size(), 2U);
  for (const auto& line : scene.guides[0].lines) {
    EXPECT_GT(std::abs(line.back()[0] - 1), 1);
    for (const Scene::Point& p : line) EXPECT_NEAR(p[1], p[0] * p[0], 1e-9);
  }
}

TEST(Picture, TheFloorAndTheWallTouchTheBall) {
  const std::vector<Scene::Guide> walls = Picture(example("bouncing_ball")).scene.guides;
  ASSERT_EQ(walls.size(), 2U);
  EXPECT_TRUE(lies_at(walls[0].axis, {0, 1, 0}));
  EXPECT_NEAR(walls[0].origin[1], 0, 1e-9);
  EXPECT_TRUE(lies_at(walls[1].axis, {-1, 0, 0}));
  EXPECT_NEAR(walls[1].origin[0], 3, 1e-9);
}

TEST(Picture, ABicycleHasTwoWheelsOnOneGround) {
  const Picture picture(example("bicycle"), 0.1);
  std::vector<double> radii;
  for (const Scene::Shape& shape : picture.scene.shapes) {
    if (shape.kind == Scene::Shape::Kind::wheel) radii.push_back(shape.sizes[0]);
  }
  ASSERT_EQ(radii.size(), 2U);
  EXPECT_NEAR(radii[0], 0.3, 1e-9);
  EXPECT_NEAR(radii[1], 0.35, 1e-9);
  ASSERT_EQ(picture.scene.guides.size(), 1U);
  EXPECT_TRUE(lies_at(picture.scene.guides[0].axis, {0, 0, -1}));
  EXPECT_TRUE(lies_at(picture.last.vectors.at(picture.scene.contacts.at(0).moving), {0.5, 0, 0}));
  EXPECT_TRUE(lies_at(picture.last.vectors.at(picture.scene.contacts.at(1).moving), {1.52, 0, 0}));
  EXPECT_TRUE(picture.scene.links.empty());
}

TEST(Picture, SquaresInTheEnergiesAreSpringsAndDampers) {
  const Picture picture(example("quarter_car"), 0.25);
  ASSERT_EQ(picture.scene.springs.size(), 2U);
  const Scene::Spring &tyre = picture.scene.springs[0], &strut = picture.scene.springs[1];
  EXPECT_TRUE(tyre.elastic && !tyre.damped && strut.elastic && strut.damped);
  EXPECT_TRUE(lies_at(picture.last.vectors.at(tyre.from.moving), {1.25, 0.002, 0}));  // a row of the road's table
  EXPECT_TRUE(picture.scene.links.empty());
}

TEST(Draw, PlacesAShapeAndAddsNoMass) {
  const Picture picture(
      model("param draw = 2\ncoord x = 0\nparticle P(mass = draw, at = [x, 0])\nforce(on = x, value = 4)\n"
            "draw(on = P, shape = rod([1, 0], [3, 0]), at = [0, 0, draw], rotate = rotz(90 deg))"),
      1);
  EXPECT_NEAR(picture.last.poses[1].origin[0], 1, 1e-8);  // F t²/2m
  const Scene::Shape& rod = picture.scene.shapes.at(0);
  EXPECT_TRUE(lies_at(rod.pose.origin, {0, 1, 2}));
  EXPECT_TRUE(lies_at(rod.pose.point(rod.sizes), {0, 3, 2}));
}

TEST(Draw, RefusesWhatVaries) {
  EXPECT_TRUE(
      mentions(error_of([] { model("coord x\ndraw(shape = ring(x))"); }), {":2:", "may not vary", "frame that moves"}));
  EXPECT_TRUE(mentions(error_of([] { model("draw(shape = ring(1), at = [t, 0])"); }), {"'at'", "may not vary"}));
}

TEST(Draw, ARingHasItsMassAtTheRim) {
  const Scene scene = Picture(model("coord a = 0\nbody B(rotate = rotz(a), mass = 3, shape = ring(2))")).scene;
  EXPECT_EQ(scene.frames[1].inertia, (Scene::Tensor{6, 6, 12, 0, 0, 0}));
}

}  // namespace
}  // namespace appell::test
