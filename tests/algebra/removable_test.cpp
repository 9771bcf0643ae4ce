#include <fmt/core.h>

#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

constexpr const char* free_bob = "coord x = 1, y = 0\nparticle bob(mass = 1, at = [x, y])\n";

TEST(Limits, ADamperActsWhereItsEndsMeet) {
  Model slider = model(
      "coord q = 0\nparticle P(mass = 2, at = q*[0.6, 0.8])\nspring(from = world, to = P, stiffness = 18, damping = "
      "0.8)",
      {"q'=1"});
  EXPECT_NEAR(slider.eval()["q''"], -0.4, 1e-14);
  const Evaluation plane =
      model(free_bob + std::string("spring(from = world, to = bob, damping = 2)"), {"x=0", "x'=3", "y'=4"}).eval();
  EXPECT_NEAR(plane["x''"], -6, 1e-14);
  EXPECT_NEAR(plane["y''"], -8, 1e-14);
}

TEST(Limits, ADragStartsFromRest) {
  for (const char* size : {"norm(v)^2", "dot(v, v)", "5*norm(v)", "25*tanh(100*norm(v))"}) {
    for (const char* v : {"bob.origin'", "[0, y']"}) {
      const std::string text =
          free_bob + fmt::format("gravity [0, -1]\nlet v = {}\nforce(on = bob, value = -2*{}*unit(v))", v, size);
      EXPECT_EQ(model(text).eval()["y''"], -1) << size;
      EXPECT_NEAR(model(text, {"y'=-5"}).eval()["y''"], 49, 1e-12) << size;
    }
  }
}

TEST(Limits, ASquaredAngleIsSmoothWhereItIsStraight) {
  for (const char* energy : {"acos(unit(bob.origin).x)^2/2", "(acos(-unit(bob.origin).x) - pi)^2/2",
                             "0.5*acos(x/norm(bob.origin))*acos(x/norm(bob.origin))"}) {
    for (const double a : {0.0, 1e-9, 1e-3, 1.0, -3.0}) {
      const Evaluation found = model(free_bob + fmt::format("potential {}", energy),
                                     {fmt::format("x={}", std::cos(a)), fmt::format("y={}", std::sin(a))})
                                   .eval();
      EXPECT_NEAR(found["y''"], -a * std::cos(a), 1e-12 * std::abs(a)) << energy;
    }
  }
}

TEST(Limits, AnAngleWithAKinkOrNoValueNamesItsLine) {
  for (const char* energy : {"(acos(unit(bob.origin).x) - 1)^2", "acos(2*x)^2"}) {
    EXPECT_TRUE(
        mentions(error_of([&] { model(free_bob + fmt::format("potential {}", energy)).eval(); }), {":3:", "acos"}));
  }
}

TEST(Limits, AnArcOfConstantCurvaturePassesThroughStraight) {
  // The tip of an arc of length 1 moves across at half the rate of the curvature k, so its inertia there is 1/4.
  Model arc = model(
      "coord k = 0\ninitial k' = 2\nparticle tip(mass = 1, at = [sin(k)/k, (1 - cos(k))/k])\ngravity [0, -1]\n"
      "potential k^2\noutput E = system.energy");
  EXPECT_NEAR(arc.eval()["k''"], -2, 1e-13);
  EXPECT_LT(drift(arc.simulate({.until = 3, .tolerance = 1e-11})["E"]), 1e-8);
}

TEST(Limits, EachQuotientMeetsItsFormulaNearZero) {
  const std::map<std::string, double (*)(double)> quotients = {
      {"tan(2*x)/x", [](double x) { return std::tan(2 * x) / x; }},
      {"atan(2*x)/x", [](double x) { return std::atan(2 * x) / x; }},
      {"sinh(2*x)/x", [](double x) { return std::sinh(2 * x) / x; }},
      {"(1/x)*tanh(2*x)", [](double x) { return std::tanh(2 * x) / x; }},
      {"(exp(2*x) - 1)/x", [](double x) { return std::expm1(2 * x) / x; }},
      {"(cosh(2*x) - 1)/x^2", [](double x) { return 2 * std::pow(std::sinh(x) / x, 2); }}};
  for (const auto& [text, exact] : quotients) {
    for (const double x : {0.0, 1e-9, -0.06, 0.07}) {
      const double found = model(fmt::format("coord x = {}\nkinetic x'^2\noutput f = {}", x, text)).eval()["f"];
      EXPECT_NEAR(found, x == 0 ? 2 : exact(x), 1e-13) << text << " at " << x;
    }
  }
}

}  // namespace
}  // namespace appell::test
