#include <cmath>
#include <numbers>

#include "support.h"

namespace appell::test {
namespace {

constexpr const char* a_mass = "coord x0 = 0\nparticle P0(mass = 1, at = [x0, 0])\n";

double quantity_value(const std::string& text, const std::string& before = "") {
  return model(a_mass + before + "\noutput value = " + text).eval()["value"];
}

std::string refusal_of(const std::string& text, const Settings& set = {}) {
  return error_of([&] { model(a_mass + text, set).eval(); });
}

// Each by its definition (NIST Special Publication 811).
TEST(Units, HaveTheirSizesInSI) {
  constexpr double pi = std::numbers::pi, pound_force = 0.45359237 * 9.80665;
  const std::vector<std::pair<std::string, double>> sizes = {{"250 mm", 0.25},
                                                             {"250mm", 0.25},
                                                             {"30 kN/m", 3e4},
                                                             {"3000 rpm", 100 * pi},
                                                             {"5 N·m", 5},
                                                             {"9.81 m/s²", 9.81},
                                                             {"2 kg·m²/s", 2},
                                                             {"7.85 g/cm^3", 7850},
                                                             {"3 µm", 3e-6},
                                                             {"3 μm", 3e-6},
                                                             {"2 kΩ", 2000},
                                                             {"30°/s", pi / 6},
                                                             {"1 psi", pound_force / 0.0254 / 0.0254},
                                                             {"2 lbf*ft", 2 * pound_force * 0.3048},
                                                             {"5 mbar", 500},
                                                             {"36 km/h", 10},
                                                             {"6 min^-1", 0.1},
                                                             {"3 g/(cm*s)", 0.3},
                                                             {"100 km/2 h", 50 / 3.6},
                                                             {"(3/4) in", 0.01905},
                                                             {"12 in in mm", 304.8},
                                                             {"2 ft in in", 24},
                                                             {"1/2 in mm", 500},
                                                             {"2 Hz in 1/min", 120},
                                                             {"(2*pi*5) Hz in rpm", 300},
                                                             {"0.25 SI", 0.25}};
  for (const auto& [text, size] : sizes) EXPECT_NEAR(quantity_value(text), size, 1e-14 * size) << text;
}

TEST(Units, AfterDegADeclaredNameIsTheModels) {
  const std::string names = "param T = 4, s = 3, m = 2, N = 5\nlet h(x) = 2*x";
  const double right_angle = std::numbers::pi / 2;
  for (const auto& [text, factor] : std::vector<std::pair<std::string, double>>{{"/T", 0.25},
                                                                                {"/s^2", 1 / 9.0},
                                                                                {"*m/(N*T)", 0.1},
                                                                                {"/s^m", 1 / 9.0},
                                                                                {"*h(3)", 6},
                                                                                {"/T^0.5", 0.5},
                                                                                {"^2", right_angle}}) {
    EXPECT_NEAR(quantity_value("90 deg" + text, names), right_angle * factor, 1e-15) << text;
  }
  EXPECT_EQ(quantity_value("5 N*m", names), 5);
}

TEST(Units, ASlipIsAnErrorThatOffersBothReadings) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> slips = {
      {"param m = 3\nparticle Q(mass = 2 m)", {":4:", "kg", "2*m"}},
      {"param g = 9.81\nforce(on = x0, value = -10 kg*g)", {"kg^2", "(10 kg)*g"}},
      {"param m = 3\noutput a = 2 m*x0^2", {"runs straight on", "2*m"}},
      {"param m = 3\noutput a = 2m", {"2*m", "2 m"}},
      {"param d = 3/4 in", {"(a / b) in"}},
      {"param M = 1.2*10^3 kg", {"(a ^ b) kg"}},
      {"param T = 5 Nm", {"N*m"}},
      {"param T = 5 N m", {"no blank"}},
      {"param n = 2, a = 3 mm^n", {"(3 mm)^2"}},
      {"param l = 1 m, M = 2 kg\noutput a = max(l, M)", {"in m", "in kg"}},
      {"coord x = 5 mm\ninitial x' = 3 kg", {"m/s", "kg"}},
      {"coord x = 5 mm\nparam k = 9 N/m\npotential k*x", {"N*m", "in N "}},
      {"coord phi = 30 deg\noutput a = phi in mm", {"in m", "rad"}},
      {"param f = 5 Hz\noutput a = sin(f*t + pi/2)", {"2*pi*"}},
      {"param f = 5 Hz\nlet T = 1/f\nframe A(rotate = rotz(t/T))", {"2*pi*"}},
      {"param f = 5 Hz\noutput a = f in rpm", {"2*pi*"}},
      {"param w = 300 rpm\noutput a = w in Hz", {"(2*pi)"}},
      {"hinge a()\nbody B(parent = a, mass = 1, inertia = 1)\ninitial a.angle' = 5 Hz", {"2*pi*"}},
      {"slider a(drive = 30 deg)", {":3:", "'drive'"}}};
  for (const auto& [text, words] : slips) EXPECT_TRUE(mentions(refusal_of(text), words)) << text;
}

TEST(Units, WhatHasNoUnitFitsAnywhere) {
  EXPECT_NEAR(quantity_value("9.81*M + 2 N", "param M = 2 kg"), 21.62, 1e-13);
  EXPECT_NEAR(quantity_value("sin(pi/6) + 1 m"), 1.5, 1e-15);
  EXPECT_NEAR(quantity_value("w/(2*pi) in Hz", "param w = 300 rpm"), 5, 1e-14);
  EXPECT_NEAR(quantity_value("r*w/l in Hz", "param w = 4 rad/s, r = 1 m, l = 2 m"), 2, 1e-14);
  EXPECT_NEAR(quantity_value("cos(360 deg*f*(t + 0.1 s))", "param f = 5 Hz"), -1, 1e-15);
  // A model from before units may take an angle for a length or an energy.
  EXPECT_NEAR(model("coord a = 30 deg\ninitial a' = 9 deg\nparticle P(mass = 1, at = [a, 0])\npotential a^2/2 + 0*a'")
                  .eval()["a''"],
              -std::numbers::pi / 6, 1e-15);
}

TEST(Units, ABareNumberForANameInAnotherUnitIsRefused) {
  const std::string text =
      "param l = 500 mm, M = 2 kg, P = [0, 40] mm, a = 30 deg, half = l/2\noutput all = l + P.y + half";
  for (const std::string setting : {"l=250", "l=1/4", "P.y=3", "P=[1, 2]", "a=45"})
    EXPECT_TRUE(mentions(refusal_of(text, {setting}), {"has no unit"})) << setting;
  EXPECT_TRUE(mentions(refusal_of(text, {"l=250"}), {"250 mm", "250 m\""}));
  EXPECT_TRUE(mentions(refusal_of(text, {"l=3 kg"}), {"in m", "in kg"}));
  EXPECT_NEAR(model(a_mass + text, {"l=1 ft", "M=3", "P.y=0", "a=6", "half=2"}).eval()["all"], 2.3048, 1e-15);
}

TEST(Units, TheCommandLineTakesThem) {
  const Scratch scratch;
  scratch.write(
      "m.mech",
      "param k = 2 N/mm\ncoord x = 10 mm\nparticle P(mass = 5 kg, at = [x, 0])\npotential k*x^2/2\noutput s = x in mm");
  scratch.write("runs.csv", "k (N/mm)\n2\n8\n");
  scratch.write("bare.csv", "k\n2\n8\n");
  scratch.write("times.csv", "t (ms)\n0\n50\n");
  const auto last_number = [&](const std::string& command) {
    const Scratch::Result result = scratch.run(command);
    EXPECT_EQ(result.status, 0) << result.err;
    return std::stod(result.out);
  };
  const std::string last_s =
      " --tol 1e-10 | awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == \"s\") c = i } END { print $c }'";
  EXPECT_NEAR(last_number("appell sweep m.mech --until '50 ms' --runs runs.csv" + last_s), 10 * std::cos(2), 1e-7);
  EXPECT_NEAR(last_number("appell sweep m.mech --until '50 ms' --vary 'k=2 N/mm:8 kN/m:2'" + last_s), 10 * std::cos(2),
              1e-7);
  EXPECT_NEAR(last_number("appell simulate m.mech --times times.csv" + last_s), 10 * std::cos(1), 1e-7);
  for (const std::string options : {"--runs bare.csv", "--vary k=2:8:2", "--vary 'k=2 kg:8 kg:2'"})
    EXPECT_EQ(scratch.run("appell sweep m.mech --until 1 " + options).status, 2) << options;
  EXPECT_TRUE(mentions(scratch.run("appell simulate m.mech --until '2 m'").err, {"in s", "in m"}));
}

TEST(Units, ATableTakesThemAndChecksThem) {
  const std::string table = "table F(x = [0, 10, 20] mm, y = [0, 1 kN, 3 kN], interpolate = linear)";
  EXPECT_NEAR(quantity_value("F(15 mm) in kN", table), 2, 1e-14);
  EXPECT_NEAR(quantity_value("F(15 mm, 1) in N/mm", table), 200, 1e-12);
  EXPECT_TRUE(mentions(refusal_of(table + "\noutput a = F(2 s)"), {"in m", "in s"}));
}

TEST(Conditions, JoinAsLogicDoes) {
  const std::string u = "param u = 2";
  EXPECT_EQ(quantity_value("if(u > 3 or not(u < 1) and u < 2.5, 1, 0)", u), 1);
  EXPECT_EQ(quantity_value("if((u > 1 or u < 0) and u > 3, 1, 0)", u), 0);
  EXPECT_EQ(quantity_value("if(0 < u < 1, 1, 0) + if(1 < u <= 2 < 3, 10, 0)", u), 10);
  EXPECT_EQ(quantity_value("if(u < 0 and log(-u) < 1, 1, 5)", u), 5);  // the logarithm is not asked
  const Trajectory run = model(a_mass + std::string("state z = 0\node z' = if(0.3 < t < 0.30001 or t > 0.9, 1, 0)"))
                             .simulate({.until = 1});
  EXPECT_NEAR(run["z"].back(), 0.10001, 1e-10);
}

}  // namespace
}  // namespace appell::test
