// `function`, `assume`, `lagrangian`, `exhaust` and `impulse`. The oracles are closed forms.
#include <cmath>

#include "appell/export.h"
#include "support.h"

namespace appell::test {
namespace {

const std::string well = "param m = 2, k = 3\nfunction V(r)\ncoord x = 1\nkinetic m*x'^2/2\npotential V(2*x)\n";

TEST(Functions, StayByNameAndComputeByTheirDefinition) {
  EXPECT_EQ(model(well).derive().equations[0].text, "m*x'' + 2*V'(2*x)");
  EXPECT_EQ(model(well, {"V(r)=k*r^3"}).derive().equations[0].text, "m*x'' + 2*V'(2*x)");
  EXPECT_DOUBLE_EQ(model(well, {"V(r)=k*r^3"}).eval()["x''"], -36);
  EXPECT_TRUE(mentions(error_of([] { model(well).eval(); }), {"'V'", "--set"}));
  EXPECT_TRUE(same(model(well, {"V(r)=k*r^3"}).show("diff(V(x), k)").value.rows[0], {"x^3"}));
}

TEST(Assumptions, SimplifyFormulasAndNeverNumbers) {
  const std::string text =
      "param l = 2\ncoord x = 1\ninitial x' = -1\nassume 0 < x < l\nkinetic x'^2\noutput d = abs(x) + max(x, l)\n";
  EXPECT_EQ(model(text).show("d").value.rows[0][0].text, "x + l");
  std::string said;
  EXPECT_NEAR(noted_model(text, said).simulate({3})["d"].back(), 4, 1e-9);
  EXPECT_TRUE(mentions(said, {"warning", "t = 1"}));
  EXPECT_TRUE(mentions(error_of([&] { model(text, {"x=3"}).eval(); }), {"assumption"}));
}

TEST(Lagrangians, AChargeCirclesInAMagneticField) {
  for (const std::string statement : {"lagrangian b*(x*y' - y*x')/2", "potential -b*x*y'"}) {
    Model charge = model(
        "param m = 2, b = 6\ncoord x = 1000, y = 0\ninitial x' = 1\nparticle P(mass = m, at = [x, y])\n" + statement);
    const Trajectory run = charge.simulate({.until = 1, .tolerance = 1e-10});
    EXPECT_NEAR(run["x"].back(), 1000 + std::sin(3) / 3, 1e-8);
    EXPECT_NEAR(run["y"].back(), (std::cos(3) - 1) / 3, 1e-8);
    const Check check = charge.check();
    EXPECT_TRUE(check.agree());
    EXPECT_TRUE(same({check.energy.value_or(Expression{"0", ""})}, {"m*(x'^2 + y'^2)/2"}));
  }
}

TEST(VaryingMass, ARocketFollowsTsiolkovskyByEveryMethod) {
  const std::string text =
      "coord y = 0\nparticle R(mass = 10 - t, exhaust = [0, -200], at = [0, y])\ngravity [0, -9.81]\n";
  for (const std::string& method : methods())
    EXPECT_NEAR(model(text).simulate({.until = 5, .tolerance = 1e-10, .numeric = {method}})["y'"].back(),
                200 * std::log(2) - 5 * gravity, 1e-6)
        << method;
  EXPECT_TRUE(mentions(error_of([&] { model(text).simulate({11}); }, Error::Kind::computation), {"'R'", "t = 10"}));
  EXPECT_TRUE(mentions(error_of([&] { model(replaced(text, "exhaust = [0, -200], ", "")).eval(); }), {"exhaust"}));
}

const std::string struck_rod =
    "param m = 2, l = 0.6, S = 3, d = 0.4, when = 0\ncoord x ~ 0.3, y ~ 0, phi = 0\n"
    "body rod(mass = m, at = [x, y], rotate = rotz(phi), shape = rod([-l/2, 0], [l/2, 0]))\n"
    "constraint pin: rod.point([-l/2, 0]) = 0\nimpulse(on = rod, at = rod.point([d - l/2, 0]), value = S*rod.y, time = "
    "when)\n";

TEST(Impulses, KeepTheConstraintsAndActAtTheirTime) {
  constexpr double spin = 3 * 0.4 / (2 * 0.36 / 3);
  EXPECT_NEAR(model(struck_rod).eval()["phi'"], spin, 1e-12);
  EXPECT_NEAR(model(struck_rod).eval()["y'"], 0.3 * spin, 1e-12);
  const Trajectory run = model(struck_rod, {"when=0.5"}).simulate({.until = 1, .every = 0.25, .tolerance = 1e-10});
  EXPECT_EQ(run["phi'"][1], 0);
  EXPECT_NEAR(run["phi'"][2], spin, 1e-12);
  EXPECT_NEAR(run["phi"][4], spin / 2, 1e-8);
}

TEST(Impulses, AreRefusedWhereTheyWouldBeLost) {
  Model rod = model(struck_rod, {"when=0.5"});
  EXPECT_TRUE(mentions(error_of([&] { export_code(rod, "c", "rod"); }), {"impulse"}));
  EXPECT_TRUE(mentions(error_of([] { model(struck_rod).simulate({-1}); }), {"impulse"}));
}

}  // namespace
}  // namespace appell::test
