// What repeats without end: `floor`, `mod` and periodic tables. Also tables that are written in the model.
#include <fmt/core.h>

#include <cmath>

#include "algebra/evaluate.h"
#include "algebra/table.h"
#include "support.h"

namespace appell::test {
namespace {

const std::string puck = "coord q = 0\nkinetic q'^2/2\n";

double output_of(const std::string& lines, const std::string& expression, const Settings& set = {}) {
  return model(fmt::format("{}{}\noutput it = {}", puck, lines, expression), set).eval()["it"];
}

TEST(Floor, ThatOfAConstantIsExactAndAnIndex) {
  EXPECT_EQ(output_of("", "floor(0.3/0.1) + 10*floor(-1/2) + 100*floor(log(1000)/log(10))"), 293);
  EXPECT_EQ(output_of("", "pick(floor(pi), 4, 5, 6) + mod(6*pi, 2*pi) + mod(7, -3)"), 4);
  EXPECT_EQ(output_of("let floor(x) = x/4, mod(x, p) = x*p", "floor(2) + mod(2, 3)"), 6.5);
  EXPECT_TRUE(mentions(error_of([] { output_of("", "mod(t, 0)"); }), {"mod", "no finite value"}));
}

// Oracle: the areas of the steps and of the teeth.
TEST(Floor, AnIntegralMeetsEachJump) {
  EXPECT_NEAR(output_of("param b = 40.5", "integral(s, -2, b, floor(s))"), -3 + 780 + 20, 1e-9);
  EXPECT_NEAR(output_of("", "integral(s, 0, 7, if(mod(s, 1) < 1e-4, 1, 0))"), 7e-4, 1e-12);
  EXPECT_NEAR(output_of("", "integral(s, 0, 3, abs(mod(s, 1) - 1/2))"), 0.75, 1e-12);
  EXPECT_TRUE(mentions(error_of([] { model(puck + "potential integral(s, 0, 1, floor(s + q))").eval(); }), {"moves"}));
}

TEST(Floor, HasNoSeriesOnAJumpAndPrintsAsItself) {
  Model subject = model(puck + "force(on = q, value = -mod(q + 1/2, 1))");
  EXPECT_TRUE(same(subject.show("series(mod(q + 5/2, 2), q, 2)").value.rows[0], {"q + 1/2"}));
  EXPECT_THROW(subject.show("series(floor(q), q, 1)"), Error);
  EXPECT_TRUE(mentions(to_latex(subject.derive()), {"\\lfloor"}));
}

TEST(Floor, AnEnergyThatStepsIsNotCalledConserved) {
  for (const std::string potential : {"q*floor(t)", "mod(q, 1)", "q*sign(t - 1)"})
    EXPECT_FALSE(model(fmt::format("{}potential {}", puck, potential)).check().energy.has_value()) << potential;
  EXPECT_TRUE(model(puck + "param k = 2.5\npotential floor(k)*q^2").check().energy.has_value());
}

class Repeats : public testing::TestWithParam<Backend> {
 protected:
  static Trajectory run(const std::string& text, double until) {
    return model(text).simulate({until, std::abs(until), 1e-10, {"", GetParam()}});
  }
};

// Oracle: each kick gives 1, and lasts for a millionth of the time between two.
TEST_P(Repeats, EachOfATrainOfKicksIsFelt) {
  const std::string kicked = puck + "force(on = q, value = if(mod(t - 0.5, 1) < 1e-6, 1e6, 0))";
  EXPECT_NEAR(run(kicked, 30)["q'"].back(), 30, 1e-6);
  EXPECT_NEAR(run(kicked, -30)["q'"].back(), -30, 1e-6);
}

// Oracle: the work of each whole tooth is p²/2.
TEST_P(Repeats, TheTeethOfACoordinateDoTheirWorkFarFromTheOrigin) {
  const Trajectory motion =
      run("coord q = 3000\ninitial q' = -2\nkinetic q'^2/2\nforce(on = q, value = mod(q, 0.25))\n"
          "event(when = q - 2990, action = stop)",
          20);
  EXPECT_NEAR(motion["q'"].back(), -std::sqrt(4 - 40 * 0.25 * 0.25), 1e-6);
}

// Oracle: the condition holds for a microsecond before t = 1.5, while the floor is held.
TEST_P(Repeats, ASwitchOnAFloorIsFoundToo) {
  const std::string pulse = "if(floor(t) < 1 + 1e-12 - (t - 1.5)^2, 5e5, 0)*floor(t)";
  EXPECT_NEAR(run(puck + "force(on = q, value = " + pulse + ")", 1.9)["q'"].back(), 1, 1e-3);
}

// Oracle: the area of one period, which for even rows is the trapezoids' under any of the curves.
TEST_P(Repeats, ANarrowHumpComesInEachPeriod) {
  for (const char* kind : {"linear", "pchip"}) {
    const std::string humps = fmt::format(
        "{}table f(x = [1, 1.5, 1.501, 1.502, 3], y = [0, 0, 1000, 0, 0], periodic = 1, interpolate = {})\n"
        "force(on = q, value = f(t))\noutput area = integral(s, 0, t, f(s))",
        puck, kind);
    for (const double until : {20.0, -20.0}) {
      const Trajectory motion = run(humps, until);
      EXPECT_NEAR(motion["q'"].back(), until / 2, 1e-6) << kind;
      EXPECT_NEAR(motion["area"].back(), until / 2, 1e-9) << kind;
    }
  }
}

// Oracle: a bead on a wavy wire keeps its energy.
TEST_P(Repeats, AMassRidesOverTheSeam) {
  const Trajectory motion =
      run("table f(x = [0, 1, 2.5, 3, 4], y = [0, 0.2, 0.1, -0.1, 0], periodic = 1)\n"
          "coord q = 9\ninitial q' = -5\nparticle P(mass = 1, at = [q, f(q)])\ngravity [0, -10]\n"
          "output E = system.energy",
          5);
  EXPECT_LT(motion["q"].back(), -12);
  EXPECT_LT(drift(motion["E"]), 1e-6);
}

INSTANTIATE_TEST_SUITE_P(All, Repeats, testing::ValuesIn(backends()), backend_name);

// Oracle: q' is the area of the teeth up to t = 2, of which the last is cut short.
TEST(Floor, EachLaneOfASweepHasItsOwnJumps) {
  SweepOptions options;
  options.until = 2;
  options.tolerance = 1e-10;
  options.vary = {{"p", 0.11, 0.9, 9}};
  const SweepTable table = model("param p = 1\n" + puck + "force(on = q, value = mod(t, p))").sweep(options);
  for (int run = 0; run < 9; ++run) {
    const double p = table["set.p"][run], rest = std::fmod(2, p);
    EXPECT_NEAR(table["q'"][run], ((2 - rest) * p + rest * rest) / 2, 1e-8) << p;
  }
}

algebra::Table periodic_table(algebra::Table::Kind kind, int pieces) {
  std::vector<double> x(pieces + 1), y(pieces + 1);
  for (int i = 0; i <= pieces; ++i) {
    x[i] = i - 2 + 0.8 * algebra::scatter(pieces, i);
    y[i] = algebra::scatter(99, i % pieces);
  }
  return algebra::Table::through("f", kind, x, y, true);
}

// Oracle: these conditions define the periodic spline.
TEST(PeriodicTable, IsAsSmoothAtItsSeamAsElsewhere) {
  using enum algebra::Table::Kind;
  for (const auto& [kind, smoothness] : {std::pair(linear, 0), {pchip, 1}, {spline, 2}}) {
    for (int pieces = 1; pieces < 8; ++pieces) {
      const algebra::Table table = periodic_table(kind, pieces);
      for (int i = 0; i <= pieces; ++i) {
        const double x = table.knots[i] + (i - 3) * table.span();
        EXPECT_NEAR(table.at(x), algebra::scatter(99, i % pieces), 1e-12);
        for (int order = 0; order <= smoothness; ++order)
          EXPECT_NEAR(table.at(x - 1e-10, order), table.at(x + 1e-10, order), 1e-6) << pieces << " " << order;
      }
    }
  }
}

TEST(PeriodicTable, ItsStretchesAndBoundsHoldInEveryPeriod) {
  const algebra::Table table = periodic_table(algebra::Table::Kind::spline, 6);
  for (int trial = 0; trial < 400; ++trial) {
    const double low = 60 * algebra::scatter(1, trial) - 30, high = low + 8 * std::pow(algebra::scatter(2, trial), 3);
    const double stretch = table.stretch_at(low);
    const auto [from, to] = table.ends(stretch);
    EXPECT_TRUE(from <= low && low < to && stretch <= table.stretch_at(high)) << low;
    EXPECT_NEAR(table.at(low, 0, stretch), table.at(low), 1e-12);
    const auto [least, most] = table.bounds(low, high, trial % 3, 0);
    for (int i = 0; i <= 20; ++i) {
      const double value = table.at(std::lerp(low, high, i / 20.0), trial % 3);
      EXPECT_TRUE(least <= value && value <= most) << trial;
    }
  }
}

// Oracle: through three rows the spline is the parabola, here k x².
TEST(WrittenTable, ItsEntriesMayReadParameters) {
  const std::string table = "param k = 2\ntable f(x = [3, 1, 0], y = [9*k, k, 0])";
  EXPECT_NEAR(output_of(table, "f(2)"), 8, 1e-12);
  EXPECT_NEAR(output_of(table, "f(2, 1)", {"k=5"}), 20, 1e-12);
  EXPECT_NEAR(output_of("table f(x = [0, pi/2, pi, 3*pi/2, 2*pi], y = [0, 1, 0, -1, 0], periodic = 1)", "f(-9*pi/2)"),
              -1, 1e-12);
}

TEST(WrittenTable, EachSlipIsNamed) {
  const std::vector<std::pair<std::string, std::string>> slips = {
      {"x = [0, 1, 2], y = [0, 1]", "3 entries in 'x' and 2 in 'y'"},
      {"x = [0], y = [0]", "two numbers or more"},
      {"x = \"s\", y = \"h\"", "give a 'file'"},
      {"x = [0, 2, 1], y = [0, 1, 2]", "row 3 of the table 'f' turns back"},
      {"x = [0, 1], y = [0, t]", "entry 2 of the 'y'"},
      {"x = [0, 1, 2], y = [0, 1, 0.5], periodic = 1", "must end as it starts"},
      {"x = [0, 1, 2], y = [0, 1, 0], periodic = 2", "periodic = 1"},
      {"x = [0, 1, 2], y = [0, 1, 0], periodic = 1, outside = hold", "no outside"}};
  for (const auto& slip : slips)
    EXPECT_TRUE(mentions(error_of([&] { model(fmt::format("{}table f({})", puck, slip.first)); }), {slip.second}));
}

}  // namespace
}  // namespace appell::test
