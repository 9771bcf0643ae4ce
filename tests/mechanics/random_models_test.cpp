// Seeded random models: trees on a driven base, with attitudes, loops and constraints of each order.
// The methods must agree; and since they share their kinematics, the motion must also obey the balances of work and
// momentum, integrated over the rows of a run.
#include <fmt/core.h>

#include <cmath>
#include <random>

#include "support.h"

namespace appell::test {
namespace {

class RandomModel {
 public:
  explicit RandomModel(int seed) : random_(seed) {
    text += seed % 2 == 0 ? "frame base(at = [0.2*sin(2*t), t^2/4, 0], rotate = rotz(0.7*t)*rotx(0.3*sin(t)))\n"
                          : "frame base()\n";
    for (int i = 0; i < bodies; ++i) add_body(i);
    text +=
        "gravity [0, 0, -3]\nspring(from = b0, to = b3, stiffness = 4)\ncontinuum rope(parent = b1, over = s, from = "
        "0, to = 1, density = 1 + s, at = [s, q0*s^2/3])\n";
    text += fmt::format("let push = {}*cos(t)\nforce(on = b2, value = push)\n", vector());
    if (seed % 3 == 0) text += "speed u = dot(b0.origin', b1.x)\n";
    for (const int kind : {seed % 7, (seed / 7 + seed + 1) % 7}) {
      if (kinds_.empty() || kinds_[0] != kind) add_constraint(kind);
    }
    text += fmt::format(
        "output energy = system.energy, p = system.momentum\n"
        "output power = dot(push, b2.com') + dot(base.reaction, base.origin') + dot(base.reaction_torque, "
        "base.omega){}\n"
        "output force = push + base.reaction + [0, 0, -3*{}]{}\n",
        power_, mass_, force_);
  }

  std::string text;

 private:
  static constexpr int bodies = 4;

  double number() { return static_cast<double>(random_() % 161) / 100 - 0.8; }
  std::string vector() {
    const double x = number(), y = number(), z = number();
    return fmt::format("[{:.2f}, {:.2f}, {:.2f}]", x, y, z);
  }
  std::string coordinate() {
    std::string name = fmt::format("q{}", coordinates_++);
    const double start = number(), rate = number();
    text += fmt::format("coord {0} ~ {1:.2f}\ninitial {0}' ~ {2:.2f}\n", name, start, rate);
    return name;
  }

  void add_body(int i) {
    std::string at = vector(), rotate = fmt::format("rot({}, ", vector());
    const auto joint = i == 0 ? 4 : random_() % 4;
    if (joint == 4) {
      for (const char* axis : {"x", "y", "z"}) at += fmt::format(" + {}*world.{}", coordinate(), axis);
    }
    if (joint == 3) {
      text += fmt::format("attitude e{0} ~ {1}1)\ninitial e{0}.w1 ~ 0.5, e{0}.w3 ~ -0.9\n", i, rotate);
      rotate = fmt::format("e{}", i);
    } else {
      const std::string q = coordinate();
      rotate += q + (joint == 2 ? " + q1/2)*rotx(" + coordinate() + ")" : ")");  // a gear shares a coordinate
      if (joint == 1) at += fmt::format(" + {}^2*{}", q, vector());
    }
    const std::string parent = i == 0 ? "base" : fmt::format("b{}", random_() % i), com = vector();
    text += fmt::format(
        "body b{}(parent = {}, at = {}, rotate = {}, mass = {}, com = {}, inertia = [[2, 0.1, 0.2], [0.1, 1.5, 0], "
        "[0.2, 0, 1]])\n",
        i, parent, at, rotate, i + 1, com);
    mass_ += i + 1;
  }

  /// Each constraint pushes on a point in a known direction, so that the balances can name its force.
  void add_constraint(int kind) {
    const std::string c = fmt::format("c{}", kinds_.size()), P = "P" + c, n = "n" + c,
                      direction = "unit(" + vector() + ")";
    text += fmt::format("let {} = b{}.point({})\n", P, kinds_.size() + 2, vector());
    kinds_.push_back(kind);
    // The order, and for a loop, a nonlinear constraint or a knife edge, what differs.
    const int order = std::array{0, 0, 1, 1, 2, 2, 3}[kind];
    const std::string point = kind == 1 ? "(" + P + " - b0.com)" : P, top = point + std::string(order, '\'');
    const bool curved = kind == 3 || kind == 5;
    text += fmt::format("let {} = {}\n", n, kind == 2 ? "b1.y" : direction);
    const std::string left =
        fmt::format("dot({}, {})", top, n) + (curved ? fmt::format(" + dot({0}, {0})/20", top) : "");
    const double start = order == 0 ? model(text + "output value = " + left).eval()["value"] : 0.1;
    text += fmt::format("constraint {}: {} = {:.3f} + {}\n", c, left, start, kind == 1 ? "0" : "t/5");
    const std::string force = fmt::format("{}.multiplier*({}{})", c, n, curved ? " + " + top + "/10" : "");
    power_ += fmt::format(" - dot({}, {}')", force, point);
    if (kind != 1) force_ += " - " + force;
  }

  std::mt19937 random_;
  int coordinates_ = 0;
  double mass_ = 1.5;  // the rope's
  std::vector<int> kinds_;
  std::string power_, force_;
};

/// Simpson's rule over all rows.
double integral(const Trajectory& motion, const std::string& name) {
  const std::vector<double>& f = motion[name];
  double sum = 0;
  for (std::size_t i = 1; i < f.size(); i += 2) sum += f[i - 1] + 4 * f[i] + f[i + 1];
  return sum * motion["t"][1] / 3;
}

class RandomModels : public testing::TestWithParam<int> {};

TEST_P(RandomModels, TheMethodsAgreeAndTheBalancesHold) {
  const std::string text = RandomModel(GetParam()).text;
  SCOPED_TRACE(text);
  Model subject = model(text);
  EXPECT_EQ(subject.check().disagreeing, std::vector<std::string>{});
  const Evaluation fast = subject.eval();
  for (const std::string& method : methods()) {
    const Evaluation own = subject.eval({method});
    for (const auto& [name, values] : fast.readings) {
      if (values.size() != 1) continue;
      EXPECT_NEAR(own[name], values[0], 1e-7 * (1 + std::abs(values[0]))) << name << " by " << method;
    }
  }
  const Trajectory motion = subject.simulate({0.2, 0.001, 1e-10});
  for (const auto& [total, rate] : std::map<std::string, std::string>{
           {"energy", "power"}, {"p.x", "force.x"}, {"p.y", "force.y"}, {"p.z", "force.z"}}) {
    EXPECT_NEAR(motion[total].back() - motion[total][0], integral(motion, rate), 1e-6) << total;  // of changes near 1
  }
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomModels, testing::Range(0, 28));

}  // namespace
}  // namespace appell::test
