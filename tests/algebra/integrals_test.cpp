#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "algebra/quadrature.h"
#include "numerics/scatter.h"
#include "support.h"

namespace appell::test {
namespace {

using std::numbers::pi;

/// With x a coordinate, so that the integral runs on a tape, and with x a number, so that it is folded.
void expect_integral(const std::string& integral, double expected, double share = 1e-9) {
  const std::string free = "coord q = 1\nkinetic q'^2\n";
  for (const char* x : {"let x = q\n", "param x = 1\n"}) {
    const double found = model(fmt::format("{}{}output area = {}", free, x, integral)).eval()["area"];
    EXPECT_NEAR(found, expected, share * std::abs(expected)) << x << integral;
  }
}

TEST(Integrals, ANarrowFeatureIsMetAtAnyPlaceAndWidth) {
  for (int seed = 1; seed <= 4; ++seed) {
    const double w = std::pow(10, -2 - 4 * numerics::scatter(seed, 1)), c = 0.2 + 0.6 * numerics::scatter(seed, 2);
    const std::string u = fmt::format("((s - {}*x)/{})", c, w);
    const auto expect_area = [&](const std::string& shape, double area) {
      expect_integral(fmt::format("integral(s, 0, 1, 1 + {}/{})", replaced(shape, "u", u), w), 1 + area, 1e-8);
    };
    expect_area("exp(-u^2)", std::sqrt(pi));
    expect_area("u^2*exp(-u^2)", std::sqrt(pi) / 2);
    expect_area("1/cosh(u)^2", 2);
    expect_area("(tanh(u + 1) - tanh(u - 1))", 4);
    expect_area("1/(1 + u^16)", pi / 8 / std::sin(pi / 16));
    expect_area("max(0, 1 - u^2)", 4.0 / 3);
    expect_area("if(u^2 < 1, 1, 0)", 2);
  }
}

TEST(Integrals, APeakInTwoVariablesIsMet) {
  Model plate = model(
      "coord x = 0.3\nkinetic x'^2\n"
      "output a = integral(s, 0, 1, integral(r, 0, 1, 1 + 1e6*exp(-1e6*((s - x)^2 + (r - 0.6)^2))))");
  EXPECT_NEAR(plate.eval()["a"], 1 + pi, 1e-9);
}

TEST(Integrals, ARootMayVanishAtTheEnds) {
  expect_integral("integral(s, 0, 2*pi, x*sqrt(2 - 2*cos(s)))", 8);  // an arch of the cycloid
  expect_integral("integral(s, -1, 1, sqrt(x - s^2))", pi / 2);
  expect_integral("integral(s, 0, 3, sqrt(abs(s^2 - 2*x*s + 1)))", 2.5, 1e-8);
}

TEST(Integrals, APoleHasNoValue) {
  EXPECT_TRUE(mentions(
      error_of([] { model("coord x = 1\nkinetic x'^2\noutput a = integral(s, 0, 1, 1/(x - s))").eval(); }), {":3:"}));
}

TEST(Integrals, ClosedFormsKeepTheirDigitsFarFromTheOrigin) {
  expect_integral("integral(s, 0, 1, (s - x/2)^40)", std::pow(2, -40) / 41);
  expect_integral("integral(s, 0, 1, s^20*(x - s)^20)", std::beta(21, 21));
  expect_integral("integral(s, 1e6*x - 1, 1e6*x, (1e6*x - s)^4)", 0.2);
  expect_integral("integral(s, 1000, 1001, (s - 1000)^3*exp(3*(1000*x - s)))", (2 - 26 * std::exp(-3)) / 27);
  for (const char* start : {"s0=0", "s0=1e6"}) {
    Model rod = model(
        "param s0, l = 0.5\ncoord a = 0.3\ngravity [0, -10]\n"
        "continuum rod(over = s, from = s0, to = s0 + l, density = (1 - (s - s0)/l)^2, at = (s - s0)*[sin(a), "
        "-cos(a)])",
        {start});
    EXPECT_NEAR(rod.eval()["a''"], -50 * std::sin(0.3), 1e-9);  // −5 g sin(a)/(2 l)
  }
}

TEST(Integrals, ASweepTakesAForceByQuadrature) {
  // The potential is the length of a parabola, which is also known in closed form.
  const std::string mass = "param k = 1\ncoord x = 0.5\nkinetic x'^2/2\npotential k*";
  const SweepOptions options{.until = 0.5, .vary = {{"k", 1, 2, 2}}, .tolerance = 1e-10};
  const SweepTable found = model(mass + "integral(s, 0, 1, sqrt(1 + x^2*s^2))").sweep(options);
  const SweepTable exact = model(mass + "(sqrt(1 + x^2) + log(x + sqrt(1 + x^2))/x)/2").sweep(options);
  for (int run = 0; run < 2; ++run) EXPECT_NEAR(found["x"][run], exact["x"][run], 1e-9);
}

TEST(Integrals, QuadratureIsBrokenOffFromWithin) {
  int calls = 0;
  const auto inner = [&](double s) { return ++calls, s; };
  const algebra::QuadratureWatch watch([&] { return calls == 0; });
  EXPECT_TRUE(std::isnan(algebra::quadrature([&](double) { return algebra::quadrature(inner, 0, 1); }, 0, 1)));
  EXPECT_LT(calls, 100);
}

}  // namespace
}  // namespace appell::test
