// The direct method, and first integrals. The oracles are the classical examples.
#include "support.h"

namespace appell::test {
namespace {

using Verdict = Lyapunov::Verdict;

const std::string pendulum =
    "param m = 1, l = 1, g = 9.81, c = 0.2\ncoord phi = 0\n"
    "particle bob(mass = m, at = l*[sin(phi), -cos(phi)])\ngravity [0, -g]\ndissipation c*phi'^2/2\n";

TEST(Lyapunov, APendulumBelowAndAbove) {
  const Lyapunov damped = model(pendulum).lyapunov();
  EXPECT_TRUE(same({damped.rate}, {"-c*phi'^2"}));
  EXPECT_EQ(damped.verdict, Verdict::asymptotically_stable);
  EXPECT_EQ(model(pendulum, {"m=1e-9", "l=1e3", "c=1e-7"}).lyapunov().verdict, Verdict::asymptotically_stable);
  EXPECT_EQ(model(pendulum, {"c=0"}).lyapunov().verdict, Verdict::stable);
  EXPECT_EQ(model(pendulum, {"c=0", "phi=pi"}).lyapunov().verdict, Verdict::undecided);
  EXPECT_EQ(model(pendulum, {"c=0", "phi=pi"}).lyapunov({"(phi - pi)*phi'"}).verdict, Verdict::unstable);
  EXPECT_NE(model(pendulum, {"c=-0.2"}).lyapunov().verdict, Verdict::stable);
  EXPECT_TRUE(mentions(error_of([] { model(pendulum, {"phi=1"}).lyapunov(); }), {"rest"}));
}

TEST(Lyapunov, ClaimsNothingFromASemidefiniteLeadingForm) {
  // The term of fourth degree drives y away.
  EXPECT_EQ(model("state x = 0, y = 0\node x' = -x, y' = y^3").lyapunov({"x^2 + y^2"}).verdict, Verdict::undecided);
  // A damper between like masses leaves their common swing as it is.
  EXPECT_EQ(model("coord x = 0, y = 0\nkinetic (x'^2 + y'^2)/2\npotential (x^2 + y^2)/2\ndissipation (x' - y')^2")
                .lyapunov()
                .verdict,
            Verdict::stable);
}

TEST(Lyapunov, ItsEruginFunctionsKeepTheProgrammeAndDoWhatTheyPromise) {
  for (const bool conserve : {false, true}) {
    const Lyapunov study = example("sources/erugin_inverse_problem").lyapunov({"V", conserve});
    ASSERT_EQ(study.erugin.size(), 2U);
    std::map<std::string, std::string> chosen;
    for (const auto& [name, value] : study.erugin) {
      chosen[name.text] = value.rows[0][0].text;
      EXPECT_NEAR(value_of(chosen[name.text], {}, {{"a2", "-a1"}, {"a3", "-a1*a4"}}), 0, 1e-14);
      EXPECT_GT(std::abs(value_of(chosen[name.text])), 1e-3);
    }
    const double rate = value_of("(Phi1*(a1 + a1*a2 - a3*a4) + Phi2*(a3 + a4))/(1 + a1)", {}, chosen);
    EXPECT_TRUE(conserve ? std::abs(rate) < 1e-13 : rate < -1e-3) << rate;
  }
}

std::vector<Expression> integrals_of(const std::string& text) {
  std::vector<Expression> values;
  for (const Check::Integral& integral : model(text).check().integrals) values.push_back(integral.value);
  return values;
}

TEST(FirstIntegrals, ACentralForceKeepsTheEnergyAndTheAngularMomentum) {
  EXPECT_TRUE(same(integrals_of("param m = 2, k = 3\ncoord x = 1, y = 0.5\nparticle P(mass = m, at = [x, y])\n"
                                "force(on = P, value = -k*P.origin/norm(P.origin)^3)"),
                   {"m*(x'^2 + y'^2)/2 - k/sqrt(x^2 + y^2)", "m*(x*y' - y*x')"}));
}

TEST(FirstIntegrals, ASymmetryThatMixesCoordinatesHasItsIntegral) {
  EXPECT_TRUE(
      same(integrals_of("param a = 2, b = 3\ncoord x = 1, y = 0\nkinetic (a*x'^2 + b*y'^2)/2\npotential (x - 2*y)^4"),
           {"(a*x'^2 + b*y'^2)/2 + (x - 2*y)^4", "2*a*x' + b*y'"}));
}

TEST(FirstIntegrals, AnUnequalPairOfSpringsKeepsNoAngularMomentum) {
  EXPECT_EQ(integrals_of("param a = 1, b = 1\ncoord x = 1, y = 0\nkinetic x'^2 + y'^2\npotential a*x^4 + b*y^2").size(),
            1U);
}

}  // namespace
}  // namespace appell::test
