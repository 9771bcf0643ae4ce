#include <cmath>
#include <numbers>

#include "support.h"

namespace appell::test {
namespace {

using std::numbers::pi;

double value(const std::string& expression, const std::string& before = "") {
  return model(before + "\noutput value = " + expression).eval()["value"];
}

TEST(Language, ArithmeticIsThatOfMathematics) {
  EXPECT_EQ(value("-2^2"), -4);
  EXPECT_EQ(value("2^3**2"), 512);
  EXPECT_EQ(value("2^-1 - 12/3/2"), -1.5);
  EXPECT_EQ(value("0.1 + .2 - 3e-1"), 0);
  EXPECT_EQ(value("sin(30 deg)"), 0.5);
  EXPECT_EQ(value("sum(i, 1, 4, i^2) + sum(i, 1, 0, 9) + mod(-1, 3) + pick(2, 5, 6)"), 38);
  EXPECT_EQ(value("if(n == 0, 1, 1/n)", "const n = 0"), 1);
  EXPECT_EQ(value("f(2, 3) + x", "let x = 10\nlet f(x, y) = x*y"), 16);
  EXPECT_NEAR(value("integral(s, 0, 1, sqrt(1 - s^2))"), pi / 4, 1e-12);
}

TEST(Language, RotationsAreRightHandedAndCompose) {
  EXPECT_NEAR(value("(rotz(90 deg)*rotx(90 deg)*[0, 0, 1]).x"), 1, 1e-15);
  EXPECT_NEAR(value("(rot([2, 2, 2], 120 deg)*[1, 0, 0]).y"), 1, 1e-15);
  EXPECT_NEAR(value("(transpose(roty(0.3))*[1, 0]).z"), std::sin(0.3), 1e-15);
}

TEST(Language, FramesAndDerivativesFollowTheMotion) {
  const std::string arm =
      "param l = 2\ncoord a = 0.3\ninitial a' = 1.5\nframe A(rotate = rotz(a))\nparticle P(parent = A, at = [l, 0], "
      "mass = 3)";
  EXPECT_NEAR(value("P.origin'.y", arm), 3 * std::cos(0.3), 1e-14);
  EXPECT_NEAR(value("P.origin''.x", arm), -4.5 * std::cos(0.3), 1e-14);
  EXPECT_NEAR(value("P.origin'''.x", arm), 6.75 * std::sin(0.3), 1e-14);
  EXPECT_NEAR(value("A.velocity([0, 4]).x", arm), -6, 1e-14);
  EXPECT_NEAR(value("diff(P.origin.x, l)", arm), std::cos(0.3), 1e-14);
  EXPECT_NEAR(value("diff(system.kinetic, a')", arm), 18, 1e-14);
  EXPECT_NEAR(value("system.angular_momentum.z", arm), 18, 1e-14);
  EXPECT_NEAR(value("dot(P.reaction, A.x)", arm), -13.5, 1e-13);
}

TEST(Language, SettingsReplaceValuesAndHoldOrGuessStarts) {
  const std::string text =
      "const n = 1\nparam k = 2, k2 = 2*k\ninput F = t\ncoord x = 1\nattitude e\nkinetic n*x'^2/2\n"
      "body B(mass = 1, inertia = 1, rotate = e)\nforce(on = x, value = F - k2*x - x')";
  const Evaluation got = model(text, {"n=2", "k = 3", "F=7", "x~2", "x'=1", "e=rotz(4)"}).eval();
  EXPECT_NEAR(got["x''"], (7 - 12 - 1) / 2.0, 1e-14);
  EXPECT_NEAR(got["e.q0"], -std::cos(2), 1e-15);  // q0 starts at 0 or more
  EXPECT_NEAR(got["e.q3"], -std::sin(2), 1e-15);
}

TEST(Language, AFileWorksHoweverItWasSaved) {
  const std::string plain = "param g = 10 # note\ncoord q = 0.5\nkinetic q'^2/2\npotential -g*cos(q) +\n  0\n";
  const auto with = [&](const std::string& end, int width, bool big_endian) {
    std::string bytes;
    for (const char c : plain) {
      for (const char each : c == '\n' ? end : std::string(1, c))
        bytes += width == 1 ? std::string{each} : big_endian ? std::string{0, each} : std::string{each, 0};
    }
    return bytes;
  };
  for (const std::string& bytes :
       {with("\r", 1, false), "\xef\xbb\xbf" + with("\r\n", 1, false), "\xff\xfe" + with("\r\n", 2, false),
        "\xfe\xff" + with("\n", 2, true), with("\n", 2, false), "# L\xe4nge \xb0\n" + plain,
        std::string("param　g＝１０\ncoord q = 0.5\nkinetic q′²÷2\npotential −g×cos（q）")}) {
    EXPECT_NEAR(model(bytes).eval()["q''"], -10 * std::sin(0.5), 1e-14);
  }
}

TEST(Language, AMistakeGetsItsPlaceItsCauseAndACure) {
  const std::string base = "param m = 2, length = 1\ncoord theta = 0.4\n";
  const std::vector<std::pair<std::string, std::vector<std::string>>> mistakes = {
      {"let a = thetta", {"m.mech:3:9: error:", "  3 | let a = thetta", "did you mean 'theta'?"}},
      {"particle P(mas = m)", {":3:12:", "'mass'"}},
      {"partcle P(mass = m)", {":3:1:", "'particle'"}},
      {"let a = sine(m)", {":3:9:", "'sin'"}},
      {"param m = 3", {":3:7:", "line 1"}},
      {"param t", {"reserved"}},
      {"let a = 2m", {":3:9:", "*"}},
      {"let a = m(1 + theta)", {"m*("}},
      {"let a = sin(theta\nlet b = 1", {":3:12:", "never closed"}},
      {"for i in 1..3\nlet a[i] = i", {":3:1:", "'end'"}},
      {"for i in 1..3\nlet a = i\nend", {":4:", "a[i]"}},
      {"for i in 1..m\nend", {"'const'"}},
      {"let a = [1, 2] + m", {"vector", "scalar"}},
      {"let a = world.orign", {"'origin'"}},
      {"let a = 1/(m - m)", {"zero"}},
      {"let a = sqrt(-1)", {"sqrt"}},
      {"let f(x) = f(x)", {"'f'"}},
      {"input F\nlet a = F'", {":4:", "'F'", "no derivative"}},
      {"input F\nframe A(at = [F, 0])", {":4:", "F", "'let'"}},
      {"frame A(at = [theta', 0])", {"theta'"}},
      {"particle P(mass = theta)", {"mass", "theta"}},
      {"particle P(mass = -m)", {"mass of 'P' is -2"}},
      {"body B(mass = 1, inertia = [[1, 1, 0], [0, 1, 0], [0, 0, 1]])", {"symmetric"}},
      {"frame A(rotate = 2*rotz(theta))", {"'A'", "no rotation"}},
      {"state z", {"ode z'"}},
      {"speed u = theta'^2", {"affine"}},
      {"kinetic theta'^2\ninitial theta'' = 1", {":4:", "theta''"}},
      {"param k\nkinetic k*theta'^2", {":3:7:", "'k'", "--set"}},
      {"kinetic system.kinetic", {"system.kinetic"}},
      {"constraint theta < 1", {"equation"}},
      {"let a = 10^10^10", {"limit"}},
      {"let a = theta'''''''''''''''''''''", {"limit"}},
      {"let a = sum(i, 1, 2000000, i)", {"limit"}},
      {"let a = " + std::string(501, '(') + "1" + std::string(501, ')'), {"limit"}},
      {"let a = " + std::string(5000, '-') + "1", {"limit"}},
      {"for i in 1..10001\ncoord q[i]\nend", {"limit"}},
  };
  for (const auto& mistake : mistakes)
    EXPECT_TRUE(mentions(error_of([&] { model(base + mistake.first).eval(); }), mistake.second));
  EXPECT_TRUE(mentions(error_of([&] { model(base, {"lenght=1"}); }), {"--set", "'length'"}));
  EXPECT_TRUE(mentions(error_of([] { model("# nothing"); }), {"no statement"}));
}

TEST(Language, NestingUpToTheLimitWorks) {
  std::string nested;
  for (int i = 0; i < 500; ++i) nested += "abs(";
  EXPECT_EQ(value(nested + "-1" + std::string(500, ')')), 1);
}

TEST(Language, AnInertiaThatNoBodyHasIsUsedWithAWarning) {
  std::string said;
  Model wheel =
      Model::parse("coord a\nbody B(mass = 1, inertia = [0, 0, 2], rotate = rotz(a))\ntorque(on = B, value = 3)",
                   "m.mech", {{}, [&](const std::string& note) { said += note; }});
  EXPECT_NEAR(wheel.eval()["a''"], 1.5, 1e-15);
  EXPECT_TRUE(mentions(said, {"m.mech:2:1: warning:", "'B'"}));
}

}  // namespace
}  // namespace appell::test
