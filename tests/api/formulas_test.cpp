// Each kind of formula against the numeric command, on random chains; and how formulas read.
#include <fmt/format.h>

#include <random>

#include "support.h"

namespace appell::test {
namespace {

using Where = std::map<std::string, std::string>;

/// Two links, each on a hinge or a slide, that hang from a free cart. It can rest where all coordinates are 0.
struct Chain {
  explicit Chain(int seed) : random(seed) {
    for (const char* name : {"m0", "m1", "m2", "l", "k1", "k2", "g", "S", "a0", "b0", "u0", "v0", "w0"}) {
      where[name] = fmt::format("{:.2f}", 0.3 + static_cast<double>(random() % 100) / 100);
      text += fmt::format("param {} = {}\n", name, where[name]);
    }
    text += "coord x = 0, a = a0, b = b0\ninitial x' = u0, a' = v0, b' = -w0\nparticle P0(mass = m0, at = [x, 0])\n";
    for (const auto& [i, q] : {std::pair(1, 'a'), {2, 'b'}}) {
      const bool slides = random() % 3 == 0;
      const std::string place = slides ? fmt::format("[{}, -l]", q) : fmt::format("l*[sin({0}), -cos({0})]", q);
      text += fmt::format("particle P{0}(parent = P{1}, mass = m{0}, at = {2})\npotential k{0}*{3}^2/2\n", i, i - 1,
                          place, q);
    }
    text += "gravity [0, -g]\noutput hinge = P2.reaction.y, energy = system.energy\n";
  }

  /// With the state and the accelerations of a numeric result.
  [[nodiscard]] Where at(const Evaluation& values) const {
    Where all = where;
    for (const Reading& reading : values.readings) all[reading.name] = fmt::format("({:.17g})", reading.values[0]);
    return all;
  }

  std::mt19937 random;
  std::string text;
  Where where;
};

const Settings at_rest = {"a=0", "b=0", "x'=0", "a'=0", "b'=0"};
constexpr double rounding = 1e-9;

class RandomChain : public testing::TestWithParam<int> {
 protected:
  Chain chain{GetParam()};
  Model subject = model(chain.text);
  Evaluation start = subject.eval();

  void expect_same(const EvaluationFormulas& formulas, const Evaluation& numbers) const {
    ASSERT_EQ(formulas.values.size(), numbers.readings.size());
    for (const auto& [name, value] : formulas.values)
      EXPECT_NEAR(value_of(value.rows[0][0].text, formulas.definitions, chain.where), numbers[name.text], rounding)
          << name.text;
  }
};

TEST_P(RandomChain, TheStartAsFormulasIsThatOfEval) {
  expect_same(subject.eval_formulas(), start);
  Model struck = model(chain.text + "impulse(on = P2, value = [S, S/2])\n", at_rest);
  expect_same(struck.eval_formulas(), struck.eval());
}

TEST_P(RandomChain, AValuePutInAndARequirementGiveTheNumbers) {
  const Shown shown = subject.show("hinge", {.on_motion = true, .at = "a=a0, b=b0, a'=v0, b'=-w0, x'=u0"});
  EXPECT_NEAR(value_of(shown.value.rows[0][0].text, shown.definitions, chain.where), start["hinge"], rounding);
  const Goal goal{{"k2"}, "b''=-7"};
  const EvaluationFormulas formulas = subject.eval_formulas(goal);
  const double k2 = value_of(formulas.values[0].value.rows[0][0].text, formulas.definitions, chain.where);
  EXPECT_NEAR(model(chain.text, {fmt::format("k2={}", k2)}).eval()["b''"], -7, rounding);
  EXPECT_NEAR(subject.eval({}, goal)["k2"], k2, rounding);
}

TEST_P(RandomChain, TheFurtherMethodsHoldAtTheNumericAccelerations) {
  Where where = chain.at(start);
  const Derivation hamilton = subject.derive({"hamilton"});
  for (const auto& [name, value] : hamilton.momenta)
    where[name.text] = fmt::format("({:.17g})", value_of(value.rows[0][0].text, hamilton.definitions, where));
  EXPECT_NEAR(value_of(quantity(hamilton, "H")[0].text, hamilton.definitions, where), start["energy"], rounding);
  for (int i = 0; i < 3; ++i) {
    const auto& [name, value] = hamilton.canonical[i];
    EXPECT_NEAR(value_of(value.rows[0][0].text, hamilton.definitions, where), start[name.text], rounding);
  }
  const Derivation routh = subject.derive({"routh"});
  ASSERT_EQ(routh.equations.size(), 2U);
  for (const Expression& equation : routh.equations)
    EXPECT_NEAR(value_of(equation.text, routh.definitions, where), 0, rounding);
  const Derivation cancelled = subject.derive({.cancel = true});
  for (const Expression& equation : cancelled.equations)
    EXPECT_NEAR(value_of(equation.text, cancelled.definitions, where), 0, rounding);

  std::string outputs;
  for (int i = 0; i < 3; ++i) outputs += fmt::format("output X_P{0} = P{0}.reaction.x, Y_P{0} = P{0}.reaction.y\n", i);
  const Derivation free = subject.derive({"free-body"});
  where = chain.at(model(chain.text + outputs).eval());
  int forces = 0;
  for (std::size_t i = 0; i < free.equations.size(); ++i) {
    if (free.labels[i].text.starts_with("ΣM")) continue;
    EXPECT_NEAR(value_of(free.equations[i].text, free.definitions, where), 0, rounding) << free.labels[i].text;
    ++forces;
  }
  EXPECT_GE(forces, 6);
}

TEST_P(RandomChain, IntegralsAndWhatTheyGiveHoldAlongARun) {
  const Trajectory run = subject.simulate({.until = 0.7, .every = 0.7, .tolerance = 1e-12});
  Where later = chain.where;
  for (const std::string& name : run.names) later[name] = fmt::format("({:.17g})", run[name].back());
  const Check check = subject.check();
  EXPECT_TRUE(check.agree());
  ASSERT_EQ(check.integrals.size(), 2U);
  for (const Check::Integral& integral : check.integrals)
    EXPECT_NEAR(value_of(integral.value.text, check.definitions, later),
                value_of(integral.value.text, check.definitions, chain.at(start)), rounding);
  const double speed = run["x'"].back();
  later["x'"] = "1000";  // which the formula must not read
  const Shown shown = subject.show("x'", {.integrals = {"x"}});
  EXPECT_NEAR(value_of(shown.value.rows[0][0].text, shown.definitions, later), speed, rounding);
}

TEST_P(RandomChain, SmallOscillationsAreThoseOfLinearize) {
  Model resting = model(chain.text, at_rest);
  const LinearFormulas formulas = resting.linear_formulas({.modes = true});
  const ModeFormulas modes = formulas.modes.value_or(ModeFormulas());
  const Linearization numbers = resting.linearize();
  ASSERT_EQ(numbers.modes.size(), 2U);
  for (const Mode& mode : numbers.modes) {
    std::complex<double> sum = 0;
    double size = 0;
    for (std::size_t k = 0; k < modes.characteristic.size(); ++k) {
      const std::complex<double> term =
          value_of(modes.characteristic[k].text, formulas.definitions, chain.where) * std::pow(mode.eigenvalue, k);
      sum += term;
      size += std::abs(term);
    }
    EXPECT_LT(std::abs(sum), rounding * size);
  }
  ASSERT_EQ(modes.frequencies_squared.size(), 3U);
  for (int i = 0; i < 2; ++i)
    EXPECT_NEAR(value_of(modes.frequencies_squared[i + 1].text, formulas.definitions, chain.where),
                std::pow(numbers.modes[i].frequency, 2), rounding);
  for (const Expression& condition : modes.stable_if)
    EXPECT_GT(value_of(condition.text, formulas.definitions, chain.where), 0);
}

TEST_P(RandomChain, TruncatedEquationsMissByTheNextDegree) {
  for (const int order : {1, 3}) {
    const Derivation small = subject.derive({.small = {"x", "a", "b"}, .order = order});
    const auto miss = [&](double size) {
      const Where where = chain.at(model(chain.text, {fmt::format("a={}", size), fmt::format("b={}", -2 * size),
                                                      fmt::format("a'={}", size), "b'=0", "x'=0"})
                                       .eval());
      double sum = 0;
      for (const Expression& equation : small.equations)
        sum += std::abs(value_of(equation.text, small.definitions, where));
      return sum;
    };
    // The chain is its own mirror image, so the terms of even degree vanish.
    EXPECT_LE(miss(0.01), 1.1 * miss(0.02) / std::pow(2, order + 2) + 1e-14);
    EXPECT_LT(miss(0.01), 1e3 * std::pow(0.01, order + 2));
  }
}

TEST_P(RandomChain, LyapunovsRateIsTheDerivativeOnTheMotion) {
  const std::string text =
      chain.text +
      "potential x^2\ndissipation S*(x'^2 + a'^2 + b'^2)\nlet W = system.energy + a*a'/100\noutput change = W'\n";
  const Lyapunov study = model(text, at_rest).lyapunov({"W"});
  const Evaluation moving = model(text).eval();
  EXPECT_NEAR(value_of(study.rate.text, study.definitions, chain.at(moving)), moving["change"], rounding);
  EXPECT_EQ(model(text, at_rest).lyapunov().verdict, Lyapunov::Verdict::asymptotically_stable);
  EXPECT_EQ(model(text, at_rest).linearize().growing, 0);
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomChain, testing::Values(1, 2, 3));

std::string shown(const std::string& expression) {
  return model("param m, k, l0, J, a, R\ncoord r = 1, phi = 1").show(expression).value.rows[0][0].text;
}

TEST(Readable, KeepsFractionsAndTheBooksBrackets) {
  EXPECT_EQ(shown("m*r'^2/2 + m*r'^2/5"), "7*m*r'^2/10");
  EXPECT_EQ(shown("k*(r - l0)^2/2"), "k*(r - l0)^2/2");
  EXPECT_EQ(shown("r*sin(phi)*cos(phi)/cos(phi)^2"), "r*tan(phi)");
  EXPECT_EQ(shown("(m*a^2 + J)*(R^2 + 2*R*a + a^2)/a^2"), "(m + J/a^2)*(a + R)^2");
  EXPECT_EQ(shown("sqrt(r^2 - 2*r*a + a^2 + l0^2)"), "sqrt((r - a)^2 + l0^2)");
  EXPECT_EQ(shown("series(cos(phi), phi, 4)"), "phi^4/24 - phi^2/2 + 1");
  EXPECT_EQ(model("param m, g, l\ncoord theta").show("m*g*l*sin(theta)").value.rows[0][0].latex, R"(mgl\sin\theta)");
}

TEST(Readable, DefinitionsOfALongResultGiveItsAccelerations) {
  Model bicycle = example("bicycle", {"lean=0.1", "steer=0.2", "lean'=0.3"});
  const Derivation got = bicycle.derive();
  EXPECT_TRUE(mentions(to_text(got), {"omegaW_F[1] = ", "R_H[3][2] = "}));
  std::string text = contents(root() / "examples/bicycle.mech");
  for (const auto& [name, value] : got.definitions)
    text += fmt::format("let {} = {}\n", name.text, value.rows[0][0].text);
  for (std::size_t i = 0; i < got.equations.size(); ++i)
    text += fmt::format("output miss{} = {}\n", i, got.equations[i].text);
  const Evaluation values = model(text, {"lean=0.1", "steer=0.2", "lean'=0.3"}).eval();
  for (const char* name : {"miss0", "miss1", "miss2"}) EXPECT_NEAR(values[name], 0, 1e-9);
}

TEST(Formulas, TheEnergyRemovesARateThatTheExpressionReads) {
  Model thrown = model("param g = 9.81, h = 2\ncoord x = 0, y = h\nparticle P(mass = 1, at = [x, y])\ngravity [0, -g]");
  EXPECT_TRUE(same(thrown.show("y'^2", {.integrals = {"energy"}}).value.rows[0], {"2*g*(h - y) - x'^2"}));
}

TEST(Formulas, WhatHasNoClosedFormIsAnErrorThatNamesIt) {
  EXPECT_TRUE(mentions(
      error_of([] {
        model("param c = 1\ncoord x ~ 1, y = 0\nkinetic x'^2 + y'^2\nconstraint x + sin(x)/2 = c + y").eval_formulas();
      }),
      {"x", "closed form"}));
  EXPECT_TRUE(mentions(error_of([] { model("coord x = 1\nkinetic x'^2").show("series(sqrt(x), x, 2)"); }), {"Taylor"}));
}

}  // namespace
}  // namespace appell::test
