#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "support.h"

namespace appell::test {
namespace {

using Point = std::array<double, 3>;

std::string written(const Point& p) { return fmt::format("[{}, {}, {}]", p[0], p[1], p[2]); }

/// One random tree, written three ways: by joints; by frames at the joints, in which each vector counts from its frame;
/// and as free bodies that the same joints close on. All start at rest as drawn.
struct Mechanism {
  std::string by_joints, by_frames, by_closures;

  Mechanism(unsigned seed, int bodies, double distance) : random_(seed) {
    by_joints = by_frames = by_closures = "gravity [2, -9, 4]\n";
    std::vector<std::string> pivots = {"0"};
    for (int i = 1; i <= bodies; ++i) {
      const auto parent = static_cast<int>(random_() % i);
      const std::string above = parent == 0 ? "world" : fmt::format("B{}", parent);
      const std::string at = fmt::format("({} + [{}, 0, 0])", written(point()), distance), arm = written(point());
      pivots.push_back(at);
      const Kind joint = kind((seed + i) % 6, i);
      const std::string mass = fmt::format("mass = {}, inertia = [0.3, 0.4, 0.5]", 1 + random_() % 3);
      const std::string body = fmt::format("body B{0}(parent = carrier{0}, com = {1} + {2}, {3})\n", i, at, arm, mass);
      const std::string keys = fmt::format("parent = {}, at = {}{}", above, at, joint.keys);
      const auto report = [i](const std::string& force, const std::string& torque) {
        return fmt::format("output w{0} = B{0}.omega, v{0} = B{0}.com', F{0} = {1}, T{0} = {2}\n", i, force, torque);
      };
      by_joints += fmt::format("{} carrier{}({})\n{}{}", joint.word, i, keys, body,
                               report(fmt::format("carrier{}.force", i), fmt::format("carrier{}.torque", i)));
      by_closures += fmt::format("free carrier{0}(at = {1})\n{2}{3} J{0}({4}, closes = B{0})\n{5}", i, at, body,
                                 joint.word, keys, report(fmt::format("J{}.force", i), fmt::format("J{}.torque", i)));
      by_frames += fmt::format("{}\nbody B{}(parent = {}, at = {} - {} + {}, rotate = {}, com = {}, {})\n{}",
                               joint.declarations, i, above, at, pivots[parent], joint.shift, joint.rotate, arm, mass,
                               report(fmt::format("B{}.reaction", i), fmt::format("B{}.reaction_torque", i)));
    }
  }

 private:
  struct Kind {
    std::string word, keys, declarations, shift, rotate;
  };

  Point point() {
    const auto part = [this] { return (static_cast<double>(random_() % 16) - 7.5) / 8; };
    return {part(), part(), part()};
  }

  Kind kind(unsigned which, int i) {
    const std::string u = written(point()), v = written(point()), q = fmt::format("q{}", i), s = fmt::format("s{}", i);
    const std::string axis = ", axis = " + u, sprung = axis + ", stiffness = 5, preload = 2, damping = 0.7";
    const std::string one = fmt::format("coord {0}\nforce(on = {0}, value = 2 - 5*{0} - 0.7*{0}')", q),
                      two = fmt::format("coord {}, {}", q, s);
    const std::string turn = fmt::format("rot({}, {})", u, q), along = fmt::format("*unit({})", u);
    switch (which) {
      case 0: return {"hinge", sprung, one, "0", turn};
      case 1: return {"slider", sprung, one, q + along, "rotz(0)"};
      case 2: return {"screw", sprung + ", pitch = 3", one, "3*" + q + "/(2*pi)" + along, turn};
      case 3: return {"cylindrical", axis, two, s + along, turn};
      case 4: return {"universal", axis + ", axis2 = " + v, two, "0", fmt::format("{}*rot({}, {})", turn, v, s)};
      default: return {"ball", "", "attitude " + q, "0", q};
    }
  }

  std::mt19937 random_;
};

TEST(Joints, MoveAndCarryAsFramesDo) {
  constexpr int bodies = 3;
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Mechanism mechanism(seed, bodies, seed % 2 == 0 ? 0 : 1e5);
    const SimulateOptions options{.until = 0.6, .every = 0.6, .tolerance = 1e-11};
    const Trajectory expected = model(mechanism.by_frames).simulate(options);
    for (const std::string& text : {mechanism.by_joints, mechanism.by_closures}) {
      const Trajectory found = model(text).simulate(options);
      for (int i = 1; i <= bodies; ++i) {
        for (const char quantity : {'w', 'v', 'F', 'T'}) {
          for (const char axis : {'x', 'y', 'z'}) {
            const std::string name = fmt::format("{}{}.{}", quantity, i, axis);
            EXPECT_NEAR(found[name].back(), expected[name].back(), 2e-7) << name << " of\n" << text;
          }
        }
      }
    }
  }
}

constexpr const char* two_hinges = R"(param m1 = 1, m2 = 2, l1 = 1.5, l2 = 0.5, g = 9.81
hinge a()
particle P(parent = a, at = [0, -l1], mass = m1)
hinge b(parent = a, at = [0, -l1])
particle Q(parent = b, at = [0, -l1 - l2], mass = m2)
gravity [0, -g]
)";

TEST(Joints, TwoHingesCostWhatTwoFramesDo) {
  const Stats frames = model(R"(param m1 = 1, m2 = 2, l1 = 1.5, l2 = 0.5, g = 9.81
coord a, b
frame A(rotate = rotz(a))
particle P(parent = A, at = [0, -l1], mass = m1)
frame B(parent = P, rotate = rotz(b))
particle Q(parent = B, at = [0, -l2], mass = m2)
gravity [0, -g])")
                           .stats();
  EXPECT_LE(model(two_hinges).stats().operations, frames.operations);
}

TEST(Joints, TwoHingesGiveTheTextbooksKineticEnergy) {
  std::string printed = model(two_hinges).show("system.kinetic").value.rows[0][0].text;
  for (const std::string name : {"a", "b"}) printed = replaced(printed, fmt::format("{}.angle", name), name);
  EXPECT_NEAR(value_of(printed),
              value_of("(m1 + m2)*l1^2*a'^2/2 + m2*l2^2*(a' + b')^2/2 + m2*l1*l2*a'*(a' + b')*cos(b)"), 1e-12);
  EXPECT_LT(printed.size(), 130) << printed;
}

/// A drag link: both cranks, and so the hinge that closes it, make whole turns.
constexpr const char* drag_link = R"(param A = [0, 0], B = [0, 3], C = [4, 2], D = [1, 0], start = 0
hinge first(at = A)
body crank(parent = first, mass = 1, shape = rod(A, B))
hinge pin(parent = crank, at = B)
body coupler(parent = pin, mass = 2, shape = rod(B, C))
hinge knee(parent = coupler, at = C)
body follower(parent = knee, mass = 3, shape = rod(C, D))
hinge last(at = D, closes = follower, stiffness = 0.2, damping = 0.1, drive = start + 2*t)
output angle = last.angle, effort = last.effort, torque = last.torque.z, idle = first.torque.z + pin.torque.z + knee.torque.z
output power = system.kinetic', side = cross(coupler.point(C) - coupler.point(B), coupler.point(C) - D).z
)";

TEST(Joints, AClosingHingeCountsWholeTurnsAndCarriesItsOwnLoads) {
  std::string said;
  const Trajectory run = noted_model(drag_link, said).simulate({.until = 7, .every = 7, .tolerance = 1e-11});
  EXPECT_EQ(said, "");
  EXPECT_NEAR(run["angle"].back(), 14, 1e-9);
  EXPECT_NEAR(run["torque"].back() * 2, run["power"].back(), 1e-7);
  EXPECT_NEAR(run["effort"].back() - 0.2 * 14 - 0.1 * 2, run["torque"].back(), 1e-7);
  EXPECT_NEAR(run["idle"].back(), 0, 1e-9);
}

TEST(Joints, ALoopStartsOnTheBranchOfItsDrawing) {
  for (int start = -6; start <= 6; ++start) {
    Model linkage = model(drag_link, {fmt::format("start={}", start)});
    EXPECT_GT(linkage.eval()["side"], 0) << start;  // as drawn, (4, -1) × (3, 2) = 11
  }
}

TEST(Joints, AWeldNeverHoldsABodyUpsideDown) {
  const std::string text = R"(hinge a()
body arm(parent = a, mass = 1, inertia = 1)
free loose()
body part(parent = loose, mass = 1, inertia = 1)
weld bolts(parent = arm, at = [1, 0], closes = part)
output miss = norm(part.x - arm.x) + norm(part.z - arm.z))";
  for (const std::string angle : {"2", "3", "pi", "-4"})
    EXPECT_NEAR(model(text, {"a.angle=" + angle}).eval()["miss"], 0, 1e-9) << angle;
}

TEST(Joints, APlanarLoopInASkewPlaneHasNoRedundantEquation) {
  std::string said;
  noted_model(R"(let n = [1, 2, 2], B = [0, 1, -1], C = [4, 0, -2], D = [4, -1, -1]
hinge first(axis = n)
body crank(parent = first, mass = 1, shape = rod(0, B))
hinge pin(parent = crank, at = B, axis = -n)
body coupler(parent = pin, mass = 1, shape = rod(B, C))
hinge pivot(at = D, axis = 3*n)
body rocker(parent = pivot, mass = 1, shape = rod(D, C))
hinge knee(parent = coupler, at = C, axis = n, closes = rocker))",
              said)
      .eval();
  EXPECT_EQ(said, "");
}

TEST(Library, ALinkPullsWithThePendulumsTension) {
  const Evaluation at_start = model(R"(free f(at = [0, -2, 0])
body bob(parent = f, mass = 3, com = [0, -2, 0], inertia = 1)
link string(to = [0, -2, 0], closes = bob)
gravity [0, -10]
initial f.shift.x' = 4
output T = string.tension, up = string.force.y)")
                                  .eval();
  EXPECT_NEAR(at_start["T"], 3 * (10 + 16.0 / 2), 1e-12);
  EXPECT_NEAR(at_start["up"], at_start["T"], 1e-12);
}

TEST(Library, ABushingIsLinearInShiftAndInAngle) {
  Model mounted = model(R"(free f(at = [1, 2, 3])
body B(parent = f, mass = 2, com = [1, 2, 3], inertia = 4)
bushing mount(from = world, to = B, at = [1, 2, 3], stiffness = [10, 20, 30], damping = 3, torsion = 5, torsion_damping = 7)
output F = mount.force.y, T = mount.torque.z)",
                        {"f.shift.y=0.1", "f.shift.y'=2", "f.turn=rotz(2)", "f.turn.w3=1"});
  EXPECT_NEAR(mounted.eval()["F"], -20 * 0.1 - 3 * 2, 1e-12);
  EXPECT_NEAR(mounted.eval()["T"], -5 * 2 - 7, 1e-12);
  Model at_rest =
      model("ball b()\nbody B(parent = b, mass = 1, inertia = 4)\nbushing(from = world, to = B, torsion = 36)");
  for (const Mode& mode : at_rest.linearize().modes) EXPECT_NEAR(mode.frequency, 3, 1e-12);
  EXPECT_EQ(at_rest.linearize().modes.size(), 3);
}

TEST(Library, AMotorRunsUpThroughItsGear) {
  const Trajectory run = model(R"(hinge shaft()
body rotor(parent = shaft, mass = 1, inertia = 0.01)
hinge axle(at = [1, 0])
body drum(parent = axle, mass = 1, com = [1, 0], inertia = 0.12)
gear(from = shaft.angle, to = axle.angle, ratio = -1/2)
motor drive(on = shaft.angle, voltage = 12 V, constant = 0.2 N*m/A, resistance = 2 ohm))")
                             .simulate({.until = 2, .tolerance = 1e-10});
  EXPECT_NEAR(run["axle.angle'"].back(), -30 * (1 - std::exp(-1)), 1e-7);  // the time constant R J/k² is 2 s
}

TEST(Library, AWheelRollsDownASlope) {
  const Evaluation at_start = model(R"(free f(at = [0, 0.3, 0])
body B(parent = f, mass = 2, com = [0, 0.3, 0], shape = disk(0.3))
wheel tyre(on = B, at = [0, 0.3, 0], radius = 0.3)
gravity [3, -9]
output grip = tyre.force.x, load = tyre.force.y)")
                                  .eval();
  EXPECT_NEAR(at_start["f.shift.x''"], 2, 1e-12);
  EXPECT_NEAR(at_start["grip"], -2, 1e-12);
  EXPECT_NEAR(at_start["load"], 18, 1e-12);
}

TEST(Library, APidPlacesThePolesAndKeepsItsLimit) {
  const std::string text =
      "slider s()\nparticle P(parent = s, mass = 1)\npid c(error = 1 - s.travel, kp = 11, ki = 6, kd = 6)\n"
      "force(on = s.travel, value = c.command)\noutput u = c.command";
  const Linearization linear = model(text).linearize();  // (s + 1)(s + 2)(s + 3)
  ASSERT_EQ(linear.modes.size(), 3);
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(linear.modes[i].frequency, i + 1, 1e-10);
  const Trajectory run = model(replaced(text, "kd = 6", "kd = 6, limit = 2")).simulate({.until = 25});
  EXPECT_EQ(std::ranges::max(run["u"]), 2);
  EXPECT_NEAR(run["s.travel"].back(), 1, 1e-5);
}

TEST(Library, TheStewartPlatformsLegsShareItsWeight) {
  const Evaluation at_rest = example("stewart_platform", {"stroke=0"}).eval();
  const double spread = 0.6 * 0.6 + 0.4 * 0.4 - 2 * 0.6 * 0.4 * std::cos(std::numbers::pi / 5);
  const double length = std::sqrt(spread + 0.64), rise = 0.8 / length;
  // By virtual work, as the platform rises: the barrel's centre is length/4 from the foot, and the piston's from the
  // head.
  const double turning = (1 - rise * rise) / 4;
  const double weight = gravity * (80.0 / 6 + 4 * turning + 2 * (1 - turning));
  EXPECT_NEAR(at_rest["leg[4].push"], weight / rise, 1e-9);
}

TEST(Joints, AGuessOfHalfATurnNeitherLoosensAWeldNorIsPulledBack) {
  const std::string body = "free f()\nbody A(parent = f, mass = 1, com = [1, 0, 0], inertia = 1)\ngravity [0, -10]\n";
  const Evaluation welded =
      model(body + "weld w(closes = A)\ninitial f.turn ~ rotz(180 deg)\noutput T = w.torque").eval();
  EXPECT_NEAR(welded["T.z"], 10, 1e-9);
  for (const double degrees : {100.0, 179.0, 180.0}) {
    const Evaluation hinged =
        model(body + fmt::format("hinge w(closes = A)\ninitial f.turn ~ rotz({} deg)\noutput x = A.x", degrees)).eval();
    EXPECT_NEAR(hinged["x.x"], std::cos(degrees * std::numbers::pi / 180), 1e-8) << degrees;
  }
}

TEST(Joints, AnInitialOutsideAComponentWinsThoughItComesFirst) {
  const std::string text =
      "coord q\nkinetic q'^2\ncomponent spin(x)\ninitial x' = 1, x = 2\nend\ninitial q' = 7\nspin s(x = q)";
  EXPECT_EQ(model(text).eval()["q'"], 7);
  EXPECT_EQ(model(text).eval()["q"], 2);
}

TEST(Joints, CyclesAndRadiansAreNotConfused) {
  const std::string rotor = "hinge h()\nbody b(parent = h, mass = 1, inertia = 1)\n";
  for (const char* slip :
       {"constraint h.angle = (50 Hz)*t", "constraint h.angle' = 50 Hz", "pid c(error = 50 Hz - h.angle')"})
    EXPECT_TRUE(mentions(error_of([&] { model(rotor + slip); }), {"2*pi*"}));
  EXPECT_NEAR(model(rotor + "constraint h.angle' = 2*pi*(50 Hz)").eval()["h.angle'"], 100 * std::numbers::pi, 1e-9);
  EXPECT_TRUE(mentions(error_of([] { model("screw s(pitch = 5 mm/rad)"); }), {"whole turn"}));
  EXPECT_EQ(
      model(rotor + "motor m(on = h.angle, voltage = 3 - h.angle, constant = 1, resistance = 1)").eval()["h.angle''"],
      3);
}

}  // namespace
}  // namespace appell::test
