// What the scene says to draw of a model of joints, against the drawing that it was written from.
#include <cmath>

#include "appell/scene.h"
#include "support.h"

namespace appell::test {
namespace {

using Point = Scene::Point;

/// A scene at its start.
struct Drawn {
  explicit Drawn(const std::string& text) {
    model(text).simulate({1e-9}, {},
                         {[&](const Scene& given) { scene = given; }, [&](const Snapshot& given) { start = given; }});
  }

  [[nodiscard]] bool is_at(const Scene::Place& place, const Point& wanted) const {
    const Point found = start.poses[place.frame].point(place.at);
    return std::hypot(found[0] - wanted[0], found[1] - wanted[1], found[2] - wanted[2]) < 1e-6;
  }

  [[nodiscard]] bool has_bar(const Point& a, const Point& b) const {
    return std::ranges::any_of(scene.links, [&](const Scene::Link& link) {
      return (is_at(link.from, a) && is_at(link.to, b)) || (is_at(link.from, b) && is_at(link.to, a));
    });
  }

  Scene scene;
  Snapshot start;
};

const std::string crank = R"(
let A = [10, 20], B = [10, 21], C = [13, 22], D = [14, 20]
hinge input(at = A, drive = t)
body crank(parent = input, mass = 1, shape = rod(A, B))
hinge pin(parent = crank, at = B)
)";

TEST(Linkage, RodsFromJointToJointNeedNothingMore) {
  const Drawn drawn(crank + R"(body coupler(parent = pin, mass = 1, shape = rod(B, C))
link rocker(at = D, to = C, closes = coupler))");
  ASSERT_EQ(drawn.scene.joints.size(), 3U);
  EXPECT_EQ(drawn.scene.joints[2].kind, Scene::Joint::Kind::link);
  EXPECT_TRUE(drawn.is_at({drawn.scene.joints[2].other}, {14, 20, 0}));
  EXPECT_TRUE(drawn.is_at({drawn.scene.joints[2].frame}, {13, 22, 0}));
  EXPECT_TRUE(drawn.scene.links.empty());
  EXPECT_TRUE(drawn.scene.guides.empty());
  ASSERT_EQ(drawn.scene.pivots.size(), 2U);
  EXPECT_TRUE(drawn.is_at({drawn.scene.pivots[0].frame}, {10, 20, 0}));
  EXPECT_TRUE(drawn.is_at({drawn.scene.pivots[1].frame}, {14, 20, 0}));
}

TEST(Linkage, ABodyWithNoShapeLiesBetweenItsJoints) {
  const Drawn drawn(crank + R"(body arm(parent = pin, mass = 1, com = [11, 23], inertia = 1)
hinge wrist(parent = arm, at = [12, 21])
particle hand(parent = wrist, mass = 1, at = [12, 19]))");
  EXPECT_EQ(drawn.scene.links.size(), 3U);
  EXPECT_TRUE(drawn.has_bar({10, 21, 0}, {12, 21, 0}));
  EXPECT_TRUE(drawn.has_bar({11, 21, 0}, {11, 23, 0}));
  EXPECT_TRUE(drawn.has_bar({12, 21, 0}, {12, 19, 0}));
}

TEST(Linkage, AFreeBodyHasItsFloorAndNoBarToTheDrawingsOrigin) {
  const Drawn drawn(R"(free flight(at = [5, 6, 7])
body stone(parent = flight, mass = 1, com = [5, 6, 7], inertia = 1)
event(when = stone.com.z - 2, action = stop))");
  EXPECT_TRUE(drawn.scene.links.empty());
  EXPECT_TRUE(drawn.scene.pivots.empty());
  ASSERT_EQ(drawn.scene.guides.size(), 1U);
  EXPECT_NEAR(drawn.scene.guides[0].origin[2], 2, 1e-9);
}

}  // namespace
}  // namespace appell::test
