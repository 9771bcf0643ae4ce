#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "support.h"

namespace appell::test {
namespace {

double distance(const Linearization& linear, std::complex<double> wanted) {
  double least = INFINITY;
  for (const std::complex<double> z : linear.eigenvalues) least = std::min(least, std::abs(z - wanted));
  return least;
}

std::string notes_of(const std::string& text) {
  std::string notes;
  Model::parse(text, "model", {{}, [&](const std::string& note) { notes += note; }}).linearize();
  return notes;
}

// Oracle: Meijaard, Papadopoulos, Ruina and Schwab, Proc. R. Soc. A 463 (2007), table 2.
TEST(Linearize, TheBenchmarkBicycle) {
  const Linearization linear = example("bicycle", {"v=5"}).linearize();
  EXPECT_LT(distance(linear, {-0.77534188219585, 4.46486771378823}), 1e-11);
  EXPECT_LT(distance(linear, -0.32286642900409), 1e-11);
  EXPECT_LT(distance(linear, -14.07838969279822), 1e-11);
  EXPECT_EQ(std::count(linear.eigenvalues.begin(), linear.eigenvalues.end(), 0.0), 6);
  EXPECT_TRUE(linear.steady);

  const RootLocus locus = example("bicycle").root_locus({"v", 0, 10, 2});  // unstable at both ends
  ASSERT_EQ(locus.changes.size(), 2U);
  EXPECT_NEAR(locus.changes[0].value, 4.29238253634111, 1e-8);
  EXPECT_NEAR(locus.changes[0].frequency, 3.43503384866144, 1e-7);
  EXPECT_TRUE(locus.changes[0].becomes_stable);
  EXPECT_NEAR(locus.changes[1].value, 6.02426201538837, 1e-8);
  EXPECT_EQ(locus.compilations, 1);
}

/// A spatial chain with a controller's state and two inputs; by the seed, with a loop, a skate or a redundant row.
std::string random_model(int seed) {
  std::mt19937 random(seed);
  const auto any = [&] { return fmt::format("{:.3f}", std::uniform_real_distribution<>(0.3, 1.2)(random)); };
  const auto vector = [&] { return fmt::format("[{}]", fmt::join(std::vector{any(), any(), any()}, ", ")); };
  std::string text = "input F = 0.4, G = -0.2\nstate z = 0.3\nframe B[0]()\n";
  for (int i = 1; i <= 4; ++i) {
    const std::vector values = {any(), any(), vector(), vector(), any(), vector()};
    text += fmt::format(
        "coord q{0} ~ {1}\ninitial q{0}' ~ {2}\nbody B[{0}](parent = B[{0} - 1], at = {3}*(1 + q{0}/5), rotate = "
        "rot({4}, q{0}), mass = {5}, com = {6}, shape = box(1, 2, 3))\n",
        i, values[0], values[1], values[2], values[3], values[4], values[5]);
  }
  text +=
      "gravity [0, 0, -9]\nforce(on = B[4], value = F*B[2].x - z*B[3].origin')\ntorque(on = B[2], value = G^3 + "
      "G)\node z' = q1*F - z*q2'\noutput R = B[2].reaction, speed = norm(B[4].origin')\n";
  if (seed % 4 != 0) text += "constraint loop: q1 + sin(q2)*q3 = 1.2\noutput pull = loop.multiplier\n";
  if (seed % 4 == 2) text += "constraint q4' = cos(q1)*q2' + q3*q3'/2\n";
  if (seed % 4 == 3) text += "constraint (2 + q4)*(q1 + sin(q2)*q3 - 1.2) = 0\n";
  return text;
}

// Oracle: central differences of `eval`, which assembles the dependent variables anew.
TEST(Linearize, MatchesFiniteDifferencesOnRandomModels) {
  constexpr double h = 1e-5;
  for (int seed = 0; seed < 8; ++seed) {
    const std::string text = random_model(seed);
    const Linearization linear = model(text).linearize();
    std::vector<std::string> columns = linear.states;
    columns.insert(columns.end(), linear.inputs.begin(), linear.inputs.end());
    const std::size_t n = linear.states.size();
    EXPECT_EQ(n, seed % 4 == 0 ? 9U : seed % 4 == 2 ? 6U : 7U);
    const auto moved = [&](std::size_t j, double step) {
      Settings set;
      for (const char* name : {"q1", "q2", "q3", "q4"}) set.push_back(fmt::format("{}~{}", name, linear.point[name]));
      for (std::size_t k = 0; k < columns.size(); ++k)
        set.push_back(fmt::format("{}={}", columns[k], linear.point[columns[k]] + (k == j ? step : 0)));
      return model(text, set).eval();
    };
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const Evaluation above = moved(j, h), below = moved(j, -h);
      for (std::size_t i = 0; i < n + linear.outputs.size(); ++i) {
        const std::string name = i < n ? linear.states[i] + "'" : linear.outputs[i - n];
        const double exact = i < n ? (j < n ? linear.A[i][j] : linear.B[i][j - n])
                                   : (j < n ? linear.C[i - n][j] : linear.D[i - n][j - n]);
        // The differences' own error is h² times a third derivative.
        EXPECT_NEAR(exact, (above[name] - below[name]) / (2 * h), 2e-6 * (1 + std::abs(exact)))
            << "seed " << seed << ": " << name << " by " << columns[j];
      }
    }
  }
}

// Oracle: Euler's equations give λ² = −w² (C − A)(C − B)/(A B); a small turn, seen from the body, goes round at w.
TEST(Linearize, ASpinningBodyIsSteadyInItsOwnAxes) {
  const std::string body = "attitude e = rotx(0.7)\nbody B(rotate = e, mass = 1, inertia = [2, 3, 4])\n";
  const Linearization major = model(body, {"e.w3=5"}).linearize(), middle = model(body, {"e.w2=5"}).linearize();
  EXPECT_EQ(major.states, (Settings{"e.turn1", "e.turn2", "e.turn3", "e.w1", "e.w2", "e.w3"}));
  EXPECT_LT(distance(major, {0, 5 * std::sqrt(2.0 / 6)}), 1e-12);
  EXPECT_LT(distance(major, {0, 5}), 1e-12);
  EXPECT_TRUE(major.steady);
  EXPECT_EQ(major.growing, 0);
  EXPECT_LT(distance(middle, 5 * std::sqrt(1.0 / 8)), 1e-12);
  EXPECT_EQ(middle.growing, 1);
}

// Oracle: m x'' + c x' + k x = 0; and two equal masses between three equal springs.
TEST(Linearize, ModesHaveFrequencyDampingAndShape) {
  const Mode damped = model("coord x\nkinetic x'^2\npotential 9*x^2\ndissipation 0.6*x'^2").linearize().modes.at(0);
  EXPECT_NEAR(damped.frequency, 3, 1e-14);
  EXPECT_NEAR(damped.damping, 0.1, 1e-14);
  const std::string pair = "coord x, y\nkinetic (x'^2 + y'^2)/2\npotential (x - y)^2/2\n";
  const std::vector<Mode> modes = model(pair + "potential (x^2 + y^2)/2").linearize().modes;
  ASSERT_EQ(modes.size(), 2U);
  EXPECT_NEAR(modes[1].frequency, std::sqrt(3), 1e-14);
  EXPECT_NEAR(std::abs(modes[0].shape[1] - 1.0), 0, 1e-14);
  EXPECT_NEAR(std::abs(modes[1].shape[1] + 1.0), 0, 1e-14);
  EXPECT_EQ(model(pair + "kinetic x'^2/7").linearize().modes.size(), 1U);  // a double zero stays 0
}

// Oracle: a servo leaves the roots of its Erugin function, and the pendulum on a fixed cart.
TEST(Linearize, IncludesServosAndFeedback) {
  const std::string pole = contents(root() / "examples/balancing_pole.mech");
  const Linearization served = model(pole + "servo(hold = x, by = F, erugin = -5*x' - 6*x)").linearize();
  for (const double root : {-2.0, -3.0, std::sqrt(9.81 / 0.5)}) EXPECT_LT(distance(served, root), 1e-12);
  EXPECT_TRUE(served.inputs.empty());
  const Linearization closed = model("coord x\ninput F = -8*x\nkinetic x'^2\nforce(on = x, value = F)").linearize();
  EXPECT_EQ(closed.A[1][0], -4);
  EXPECT_EQ(closed.B[1][0], 0.5);
}

TEST(Linearize, GivesFormulas) {
  const LinearFormulas pole = example("balancing_pole").linear_formulas();
  EXPECT_TRUE(same(pole.A.rows[2], {"0", "m*g/M", "0", "0"}));
  EXPECT_TRUE(same(pole.A.rows[3], {"0", "(M + m)*g/(M*l)", "0", "0"}));
  EXPECT_TRUE(same({pole.B.rows[2][0], pole.B.rows[3][0]}, {"1/M", "1/(M*l)"}));
  EXPECT_TRUE(same(pole.C.rows[0], {"1", "-l", "0", "0"}));
  const LinearFormulas rod = model(
                                 "param m, g, l\ncoord x = 0, y = -l\nparticle P(mass = m, at = [x, y])\ngravity [0, "
                                 "-g]\nconstraint x^2 + y^2 = l^2")
                                 .linear_formulas();
  EXPECT_TRUE(same(rod.A.rows[1], {"-g/l", "0"}));
}

// Oracle: the bottom of a spun hoop gives way at Ω² = g/R.
TEST(Linearize, FollowsAnEquilibriumAndAConst) {
  const RootLocus spun = example("bead_on_spinning_hoop", {"theta~0"}).root_locus({"Omega", 1, 6, 4}, {true});
  ASSERT_EQ(spun.changes.size(), 1U);
  EXPECT_NEAR(spun.changes[0].value, std::sqrt(9.81 / 0.5), 1e-8);
  EXPECT_EQ(spun.changes[0].frequency, 0);
  const RootLocus soft =
      model("const k = 1\ncoord x\nkinetic x'^2\npotential (k - 0.3)*x^2").root_locus({"k", 1, 0, 3});
  EXPECT_NEAR(soft.changes.at(0).value, 0.3, 1e-9);
  EXPECT_FALSE(soft.changes.at(0).becomes_stable);
}

// Oracle: the stiffness [k e; −e 2] has complex eigenvalues where |k − 2| < 2 e.
TEST(Linearize, FindsAnUnstableStretchBetweenListedValues) {
  const std::string flutter =
      "param k = 1\ncoord x, y\nkinetic (x'^2 + y'^2)/2\npotential (k*x^2 + 2*y^2)/2\n"
      "force(on = x, value = y/1000)\nforce(on = y, value = -x/1000)";
  const RootLocus locus = model(flutter).root_locus({"k", 5.3, 1, 3});
  EXPECT_EQ(locus.growing, (std::vector{0, 0, 0}));
  ASSERT_EQ(locus.changes.size(), 2U);
  EXPECT_NEAR(locus.changes[0].value, 2.002, 1e-8);
  EXPECT_FALSE(locus.changes[0].becomes_stable);
  EXPECT_NEAR(locus.changes[1].value, 1.998, 1e-8);
  EXPECT_NEAR(locus.changes[1].frequency, std::sqrt(1.999), 1e-5);
}

// Oracle: with no lag y = x, and 2 x'' = −6 x.
TEST(Linearize, AValueThatChangesTheStructureIsReadAsIfSet) {
  const RootLocus locus =
      model("param a = 1\ncoord x, y\nkinetic (x'^2 + y'^2)/2\npotential x^2 + 2*y^2\nconstraint a*y' + y - x = 0")
          .root_locus({"a", 0, 1, 2});
  ASSERT_EQ(locus.eigenvalues[0].size(), 2U);
  EXPECT_NEAR(locus.eigenvalues[0][0].imag(), std::sqrt(3), 1e-13);
  EXPECT_EQ(locus.eigenvalues[1].size(), 3U);
}

// Oracle: the roots of s² + c s − 1 multiply to −1.
TEST(Linearize, ASlowModeKeepsItsDigitsBesideAFastOne) {
  const Linearization linear = model("coord x\nkinetic x'^2/2\npotential -x^2/2\ndissipation 1e9*x'^2/2").linearize();
  EXPECT_NEAR(linear.eigenvalues[0].real(), 1e-9, 1e-22);
  EXPECT_EQ(linear.growing, 1);
}

TEST(Linearize, SteadinessDependsOnNoUnitAndNoAxes) {
  EXPECT_FALSE(model("coord a = 1\nkinetic a'^2/2\npotential -1e-24*cos(a)").linearize().steady);
  EXPECT_FALSE(model("coord x\nkinetic x'^2\npotential 1e-20*(1 + cos(2e-10*t)/5)*x^2").linearize().steady);
  // Its eigenvalues are constant, and one has a positive real part; yet in fixed axes it is plainly stable.
  EXPECT_FALSE(model(R"(coord x, y, u, v
particle H(mass = 1, at = [x, y])
frame spin(parent = H, rotate = rotz(2*t))
particle D(parent = spin, mass = 1, at = [u, v])
potential (x^2 + y^2 + u^2 + v^2)/2
dissipation (x'^2 + y'^2)/20
)")
                   .linearize()
                   .steady);
}

TEST(Linearize, ALongChainIsSteadyOnlyWhereItHangs) {
  EXPECT_FALSE(example("chain", {"n=40", "bend=0.01"}).linearize().steady);
  EXPECT_TRUE(example("chain", {"n=40", "bend=0"}).linearize().steady);
  EXPECT_FALSE(example("flexible_arm").linearize().steady);
}

// Oracle: a straight cable with no tension has no stiffness across itself.
TEST(Linearize, RoundingFarFromTheOriginMakesNoMode) {
  const Linearization linear = model(R"(param l = 0.77, X = 1e6*l
coord x1 = X + l, y1 = 0, x2 = X + 2*l, y2 = 0
frame left(at = [X, 0])
frame right(at = [X + 3*l, 0])
particle A(mass = 1, at = [x1, y1])
particle B(mass = 2, at = [x2, y2])
spring(from = left, to = A, stiffness = 1e4, length = l)
spring(from = A, to = B, stiffness = 1e4, length = l)
spring(from = B, to = right, stiffness = 1e4, length = l)
)")
                                   .linearize();
  EXPECT_EQ(linear.modes.size(), 2U);
  EXPECT_EQ(linear.growing, 0);
  EXPECT_TRUE(linear.steady);
}

TEST(Linearize, AnOutputWithNoDerivativeSpoilsOnlyItsOwnRow) {
  const std::string mass =
      "coord x, y\nkinetic (x'^2 + y'^2)/2\npotential 50*(x^2 + y^2)\noutput twice = 2*x, reach = ";
  for (const char* reach : {"sqrt(x^2 + y^2)", "abs(x)"}) {
    const Linearization linear = model(mass + reach).linearize();
    EXPECT_LT(distance(linear, {0, 10}), 1e-13);
    EXPECT_EQ(linear.C[0][0], 2);
    EXPECT_TRUE(std::isnan(linear.C[1][0])) << reach;
    EXPECT_TRUE(mentions(notes_of(mass + reach), {"'reach'", "no derivative"}));
  }
}

TEST(Linearize, SaysWhenTheEigenvaluesMislead) {
  const std::string mass = "coord x\nkinetic x'^2/2\n";
  EXPECT_EQ(notes_of(mass + "initial x' = 2"), "");
  EXPECT_EQ(notes_of(mass + "potential x^2\nforce(on = x, value = -abs(x')*x')"), "");
  EXPECT_TRUE(mentions(notes_of(mass + "potential x"), {"not steady", "x' changes"}));
  EXPECT_TRUE(mentions(notes_of(mass + "potential x^4\ninitial x' = 1"), {"not steady"}));
  EXPECT_TRUE(mentions(notes_of(mass + "potential (1 + cos(2*t)/5)*x^2"), {"not steady"}));
  EXPECT_TRUE(mentions(notes_of(mass + "force(on = x, value = -max(x, 3*x))"), {"kink"}));
  EXPECT_TRUE(mentions(notes_of(mass + "potential x^2\nforce(on = x, value = -sign(x'))"), {"jump"}));
  EXPECT_TRUE(mentions(error_of([&] { notes_of(mass + "force(on = x, value = sqrt(x))"); }), {"finite derivative"}));
}

}  // namespace
}  // namespace appell::test
