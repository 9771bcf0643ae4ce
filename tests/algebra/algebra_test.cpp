#include <fmt/core.h>

#include <cmath>

#include "algebra/derivative.h"
#include "algebra/evaluate.h"
#include "algebra/integrate.h"
#include "algebra/readable.h"
#include "random_expressions.h"
#include "support.h"

namespace appell::test {
namespace {

using namespace algebra;

class Algebra : public testing::Test {
 protected:
  /// With x, y and z at these values, x moved by `shift`.
  [[nodiscard]] double at(Expr e, double shift = 0) const {
    return Evaluator([&](Expr symbol) { return symbol == x ? 0.7 + shift : symbol == y ? -0.4 : 1.1; })(e);
  }
  static std::string text(Expr e) { return to_text(make_readable({e}).formulas[0]); }

  Graph graph;
  Graph::Use use{graph};
  Expr x = graph.symbol("x", Tier::position), y = graph.symbol("y", Tier::position),
       z = graph.symbol("z", Tier::position);
};

TEST_F(Algebra, NumbersAreExactAndExpressionsAreStoredOnce) {
  const auto decimal = [](const char* digits) { return number(Rational::from_decimal(digits)); };
  EXPECT_EQ(decimal("0.1") + decimal("2e-1"), decimal("0.3"));
  EXPECT_EQ(pow(Expr(2), 200) - pow(Expr(4), 100) + 1, Expr(1));
  EXPECT_EQ(decimal("0.12345678901234567890123").literal(), 0.12345678901234567890123);
  EXPECT_EQ(x * y + sin(-z), y * x - sin(z));
  EXPECT_EQ(sin(pi() / 6), Expr(1) / 2);
}

TEST_F(Algebra, DerivativesMatchFiniteDifferences) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    for (const Expr e : random_expressions({x, y, z}, 25, seed)) {
      const double slope = (at(e, 1e-6) - at(e, -1e-6)) / 2e-6;  // good to about 1e-9
      EXPECT_NEAR(at(Derivative(x)(e)), slope, 1e-6 * (1 + std::abs(slope))) << seed;
      EXPECT_NEAR(at(gradient(e, {y, x})[1]), slope, 1e-6 * (1 + std::abs(slope))) << seed;
    }
  }
}

TEST_F(Algebra, ABranchNotTakenDoesNotSpoilTheGradient) {
  EXPECT_EQ(at(gradient(if_less(0, y, sqrt(y), 3 * y), {y})[0]), 3);
}

TEST_F(Algebra, PassesNeedNoDeepRecursion) {
  Expr e = x;
  for (int i = 0; i < 200'000; ++i) e = e * y + x;
  EXPECT_NEAR(at(Derivative(x)(e)), 1 / 1.4, 1e-12);  // the geometric series of -0.4
}

TEST_F(Algebra, PrintedTextParsesBackToTheSameValue) {
  for (unsigned seed = 0; seed < 37; ++seed) {
    const Exprs all = random_expressions({x, y, z}, seed < 36 ? 14 : 300, seed);
    const Readable readable = make_readable(all);
    std::string source = "param x = 0.7, y = -0.4, z = 1.1\n";
    for (const auto& [name, formula] : readable.definitions)
      source += fmt::format("let {} = {}\n", name, to_text(formula));
    for (int i = 0; i < isize(all); ++i) source += fmt::format("output o[{}] = {}\n", i, to_text(readable.formulas[i]));
    const Evaluation parsed = model(source).eval();
    for (int i = 0; i < isize(all); ++i) {
      EXPECT_NEAR(parsed.readings[i].values[0], at(all[i]), 1e-9 * (1 + std::abs(at(all[i]))))
          << to_text(readable.formulas[i]);
    }
  }
}

TEST_F(Algebra, TheReadableFormIsTheTextbooks) {
  EXPECT_EQ(text(cos(x) * cos(y) + sin(x) * sin(y)), "cos(x - y)");
  EXPECT_EQ(text(cos(x + y + z) * cos(x) + sin(x + y + z) * sin(x)), "cos(y + z)");
  EXPECT_EQ(text((1 - cos(x) * cos(x)) / sin(x)), "sin(x)");
  EXPECT_EQ(text(sin(x) / cos(x)), "tan(x)");
  EXPECT_EQ(text(sin(x + pi() / 6) * cos(pi() / 6) - cos(x + pi() / 6) / 2), "sin(x)");
  EXPECT_EQ(text(2 * sin(x / 2) * cos(x / 2) - sin(x)), "0");
  EXPECT_EQ(text(cos(x - pi() / 2)), "sin(x)");
  EXPECT_EQ(text((x * x - y * y) / (x - y)), "x + y");
  EXPECT_EQ(text(sqrt(x * x + 1) * sqrt(1 + pow(x, 2)) - x * x), "1");
}

TEST_F(Algebra, LatexSetsNamesAsABookDoes) {
  EXPECT_EQ(name_to_latex("theta1''"), R"(\ddot{\theta}_{1})");
  EXPECT_EQ(name_to_latex("q[3]'"), R"(\dot{q}_{3})");
  EXPECT_EQ(name_to_latex("m_rod_end"), R"(m_{\mathrm{rod\_end}})");
  EXPECT_EQ(name_to_latex("e.w2"), R"(\omega_{e,2})");
  EXPECT_EQ(to_latex(make_readable({x * pow(sin(y), 2) / z}).formulas[0]), R"(\frac{x\sin^{2}y}{z})");
}

TEST_F(Algebra, IntegralsHaveTheirKnownValues) {
  const Expr s = graph.symbol("s", Tier::bound);
  const auto check = [&](Expr f, double exact, bool closed) {
    for (const Purpose purpose : {Purpose::reading, Purpose::computing})
      EXPECT_NEAR(at(integrate(s, 0, 1, f, purpose)), exact, 1e-11);
    EXPECT_EQ(!integrate(s, 0, 1, f, Purpose::reading).reads(tiers(Tier::bound)), closed);
  };
  check(x * pow(s + 1, 3), 0.7 * 15 / 4, true);
  check(s * sin(pi() * s), 1 / std::numbers::pi, true);
  check(pow(sin(x * s), 2), 0.5 - std::sin(1.4) / 2.8, true);
  check(exp(s) * cos(2 * s), (std::exp(1) * (std::cos(2) + 2 * std::sin(2)) - 1) / 5, true);
  check(s * make(Op::sinh, {s}), std::exp(-1), true);
  check(sqrt(s), 2.0 / 3, false);
  check(if_less(s, x, 1, 0), 0.7, true);
  check(if_less(s * s, x, 1, 0), std::sqrt(0.7), false);
  EXPECT_EQ(at(Derivative(x)(integrate(s, 0, 1, if_less(x, s, 0, 3), Purpose::computing))), 3);
  // Leibniz's rule, with x in the integrand and in an end.
  const Expr area = make(Op::integral, {s, 0, x, sqrt(x + s)});
  EXPECT_NEAR(at(Derivative(x)(area)), std::sqrt(0.7) * (std::pow(2, 1.5) - 1), 1e-11);
}

TEST_F(Algebra, TheZeroTestSeesIdentitiesAndEveryBranch) {
  ZeroTest is_zero;
  EXPECT_TRUE(is_zero(sin(x + y) - sin(x) * cos(y) - cos(x) * sin(y)));
  EXPECT_FALSE(is_zero(sin(x + y) - sin(x) * cos(y) - cos(x) * sin(y) + x / 1'000'000'000));
  EXPECT_FALSE(is_zero(if_less(1000, x, y, 0)));
  EXPECT_FALSE(is_zero(exp(-10000 * x * x)));
  EXPECT_FALSE(is_zero(x / sqrt(x * x) + (x - 1000) / sqrt(pow(x - 1000, 2))));
  EXPECT_TRUE(is_zero(sqrt(x * x + y) - (y + pow(x, 2)) / sqrt(y + pow(x, 2))));
}

}  // namespace
}  // namespace appell::test
