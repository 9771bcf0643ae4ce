// Reactions: free-body diagrams by hand, and Newton's and Euler's laws for every body of seeded random models.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <random>

#include "support.h"

namespace appell::test {
namespace {

using Triple = std::array<double, 3>;

Triple cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// A tree on a driven base, with a spring, a follower force, a motor and a constraint. Each body has the mass
/// properties of four unit masses fixed in it, so the laws need nothing of the model but where those points are.
class RandomTree {
 public:
  static constexpr int bodies = 4, points = 4;

  explicit RandomTree(int seed) : random_(seed) {
    text = "frame base(at = [0.2*sin(2*t), t^2/4, 0], rotate = rotz(0.7*t)*rotx(0.3*sin(t)))\ngravity [0, 0, -3]\n";
    for (int i = 0; i < bodies; ++i) add_body(i);
    text +=
        "spring(from = b0, to = b3, stiffness = 4)\nforce(on = b2, at = p2_0, value = 2*cos(t)*b2.x)\n"
        "force(on = q0, value = 1.5)\noutput push = 2*cos(t)*b2.x\n";
    // Holonomic or not, the constraint pushes one point along z.
    const std::string row =
        seed % 2 == 0 ? fmt::format("p3_1.z = {:.3f}", model(text).eval()["p3_1.z"]) : "p3_1.z' = 0.1";
    text += fmt::format("constraint c: {}\noutput prop = [0, 0, -c.multiplier]\n", row);
  }

  std::string text;
  std::vector<int> parents;

 private:
  double number() { return static_cast<double>(random_() % 161) / 100 - 0.8; }
  Triple triple() { return {number(), number(), number()}; }
  static std::string written(const Triple& v) { return fmt::format("[{:.12f}]", fmt::join(v, ", ")); }

  std::string joint(int i) {
    const std::string at = written(triple()), axis = written(triple());
    const auto kind = i == 0 ? 1 : random_() % 3;
    if (kind == 2) {
      text += fmt::format("attitude e{0} ~ rot({1}, 1)\ninitial e{0}.w1 ~ 0.5, e{0}.w3 ~ -0.9\n", i, axis);
      return fmt::format("at = {}, rotate = e{}", at, i);
    }
    const Triple start = triple();
    text += fmt::format("coord q{0} ~ {1:.2f}\ninitial q{0}' ~ {2:.2f}\n", i, start[0], start[1]);
    if (kind == 0) return fmt::format("at = {}, rotate = rot({}, q{})", at, axis, i);
    text += fmt::format("coord s{0} ~ 0.1\ninitial s{0}' ~ {1:.2f}\n", i, start[2]);
    return fmt::format("at = {0} + [s{2}^2, s{2}/2, s{2}], rotate = rot({1}, q{2})*rotx(0.4)", at, axis, i);
  }

  void add_body(int i) {
    std::array<Triple, points> places{};
    Triple com{};
    for (Triple& place : places) {
      place = triple();
      for (int a = 0; a < 3; ++a) com[a] += place[a] / points;
    }
    std::array<Triple, 3> I{};
    for (const Triple& place : places) {
      const Triple r = {place[0] - com[0], place[1] - com[1], place[2] - com[2]};
      for (int a = 0; a < 3; ++a) {
        for (int b = 0; b < 3; ++b) I[a][b] += (a == b ? r[0] * r[0] + r[1] * r[1] + r[2] * r[2] : 0) - r[a] * r[b];
      }
    }
    parents.push_back(i == 0 ? -1 : static_cast<int>(random_() % i));
    const std::string keys = joint(i);
    text += fmt::format("body b{}(parent = {}, {}, mass = {}, com = {}, inertia = [{}, {}, {}])\n", i,
                        i == 0 ? "base" : fmt::format("b{}", parents.back()), keys, points, written(com), written(I[0]),
                        written(I[1]), written(I[2]));
    for (int k = 0; k < points; ++k)
      text += fmt::format("output p{0}_{1} = b{0}.point({2})\n", i, k, written(places[k]));
    text += fmt::format("output o{0} = b{0}.origin, F{0} = b{0}.reaction, M{0} = b{0}.reaction_torque\n", i);
  }

  std::mt19937 random_;
};

class RandomReactions : public testing::TestWithParam<int> {};

TEST_P(RandomReactions, CloseTheLawsOfNewtonAndEulerForEveryBody) {
  const RandomTree tree(GetParam());
  SCOPED_TRACE(tree.text);
  constexpr double dt = 0.002;
  constexpr int row = 20;
  const Trajectory motion = model(tree.text).simulate({(row + 2) * dt, dt, 1e-13});
  const auto at = [&](const std::string& name, int shift = 0) {
    return Triple{motion[name + ".x"][row + shift], motion[name + ".y"][row + shift], motion[name + ".z"][row + shift]};
  };
  for (int i = 0; i < RandomTree::bodies; ++i) {
    Triple force{}, torque{};  // about the world's origin
    const auto add = [&](double sign, const Triple& F, const Triple& point, const Triple& couple = {}) {
      for (int a = 0; a < 3; ++a) {
        force[a] += sign * F[a];
        torque[a] += sign * (cross(point, F)[a] + couple[a]);
      }
    };
    for (int k = 0; k < RandomTree::points; ++k) {
      const std::string p = fmt::format("p{}_{}", i, k);
      Triple acceleration{};
      for (int a = 0; a < 3; ++a) {
        acceleration[a] =
            (16 * (at(p, 1)[a] + at(p, -1)[a]) - at(p, 2)[a] - at(p, -2)[a] - 30 * at(p)[a]) / (12 * dt * dt);
      }
      add(-1, acceleration, at(p));
      add(1, {0, 0, -3}, at(p));
    }
    for (int j = 0; j < RandomTree::bodies; ++j) {
      const std::string n = std::to_string(j);
      if (j == i || tree.parents[j] == i) add(j == i ? 1 : -1, at("F" + n), at("o" + n), at("M" + n));
    }
    for (const auto& [from, to] : {std::pair(0, "o3"), std::pair(3, "o0")}) {
      if (from != i) continue;
      add(4, at(to), at(fmt::format("o{}", i)));
      add(-4, at(fmt::format("o{}", i)), at(fmt::format("o{}", i)));
    }
    if (i == 2) add(1, at("push"), at("p2_0"));
    if (i == 3) add(1, at("prop"), at("p3_1"));
    for (int a = 0; a < 3; ++a) {  // the loads are near 10; the differences divide the run's error by dt²
      EXPECT_NEAR(force[a], 0, 1e-4) << "body " << i;
      EXPECT_NEAR(torque[a], 0, 1e-4) << "body " << i;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomReactions, testing::Range(0, 16));

// Oracle: Newton's law along the string.
TEST(Reactions, TheTensionOfAString) {
  Model pendulum = model(
      "param m = 2, l = 0.7, g = 9.81\ncoord phi = 0.4\ninitial phi' = 3\nlet e = [sin(phi), -cos(phi)]\n"
      "particle P(mass = m, at = l*e)\ngravity [0, -g]\noutput tension = -dot(P.reaction, e)");
  EXPECT_NEAR(pendulum.eval()["tension"], 2 * 0.7 * 9 + 2 * 9.81 * std::cos(0.4), 1e-12);
  EXPECT_TRUE(same(pendulum.show("tension", true).value.rows[0], {"m*l*phi'^2 + m*g*cos(phi)"}));
}

// Oracle: statics. A is B's parent, and B places C, whose parent is the world.
TEST(Reactions, AJointCarriesWhatItsFramePlacesAndWhatReadsATotal) {
  const std::string text =
      "particle A(mass = 1)\nparticle B(parent = A, at = [1, 0], mass = 2)\nparticle C(at = B.origin + [1, 0], mass = "
      "4)\ngravity [0, -10]\noutput F = A.reaction, N = A.reaction_torque\n";
  EXPECT_NEAR(model(text).eval()["F.y"], 70, 1e-12);
  EXPECT_NEAR(model(text).eval()["N.z"], 60, 1e-12);
  EXPECT_NEAR(model(text + "potential -7*system.com.y").eval()["F.y"], 63, 1e-12);
}

TEST(Reactions, ThoseOfALongChainTakeOnePass) {
  const auto nodes = [](const std::string& more) {
    Model chain = model(contents(root() / "examples" / "chain.mech") + more, {"n=300"});
    chain.eval();
    return chain.stats().nodes;
  };
  EXPECT_LE(nodes("for i in 1..n\n  output F[i] = link[i].reaction, N[i] = link[i].reaction_torque\nend\n"),
            3 * nodes(""));
}

// Oracle: the couple of the two centrifugal forces, shared by bearings l apart.
TEST(Reactions, TheBearingsOfAnUnbalancedShaft) {
  Model shaft = example("shaft_bearings");
  const double side = 1.5 * 400 * 0.04 * std::sqrt(0.75) / 0.8;
  const Trajectory motion = shaft.simulate({0.3});
  EXPECT_NEAR(motion["FAx"].back(), side, 1e-9);
  EXPECT_NEAR(motion["FBx"].back(), -side, 1e-9);
  EXPECT_TRUE(same(shaft.show("[FAx, FAy, FBx]", true).value.rows[0],
                   {"m*phi'^2*b^2*sin(2*theta)/l", "2*m*g", "-m*phi'^2*b^2*sin(2*theta)/l"}));
}

TEST(Reactions, ANoteNamesTheOutputsThatRedundantPropsLeaveOpen) {
  const std::string text =
      "coord a = 0\nbody rod(rotate = rotz(a), mass = 4, shape = rod([0, 0], [2, 0]))\ngravity [0, -10]\n"
      "constraint near: rod.point([1, 0]).y = 0\nconstraint far: rod.point([2, 0]).y = 0\n"
      "output hinge = rod.reaction, prop = -far.multiplier, moment = -near.multiplier - 2*far.multiplier";
  std::string notes;
  Model rod = Model::parse(text, "m.mech", {{}, [&](const std::string& note) { notes += note; }});
  const Evaluation values = rod.eval();
  EXPECT_NEAR(values["moment"], 40, 1e-12);
  EXPECT_NEAR(values["prop"], 16, 1e-12);  // the least norm with near + 2 far = 40
  EXPECT_TRUE(mentions(notes, {"not unique", "outputs hinge.y and prop depend"}));
  notes.clear();
  rod.show("moment", true);
  EXPECT_EQ(notes, "");
  rod.show("hinge", true);
  EXPECT_TRUE(mentions(notes, {"not unique in y,"}));
}

}  // namespace
}  // namespace appell::test
