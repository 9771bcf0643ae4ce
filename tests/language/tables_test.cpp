// Tables: their curves, their files, and runs that read them.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "algebra/evaluate.h"
#include "algebra/table.h"
#include "support.h"
#include "text/csv.h"

namespace appell::test {
namespace {

using algebra::scatter;
using algebra::Table;
using Numbers = std::vector<double>;

Table random_table(Table::Kind kind, int count, const std::function<double(double)>& f) {
  Numbers x, y;
  for (int i = 0; i < count; ++i) {
    x.push_back(i + 0.8 * scatter(count, i));
    y.push_back(f(x.back()));
  }
  return Table::through("f", kind, x, y);
}

// Oracle: a not-a-knot spline is exact on a polynomial of degree 3, or of the highest that its points determine.
TEST(Curves, ASplineReproducesAPolynomialAndItsDerivatives) {
  for (int count = 2; count < 10; ++count) {
    const double b = count > 2 ? 0.7 : 0, c = count > 3 ? -0.2 : 0;
    const auto f = [&](double x) { return 1 - 2 * x + b * x * x + c * x * x * x; };
    const Table table = random_table(Table::Kind::spline, count, f);
    for (int i = 0; i < 20; ++i) {
      const double x = std::lerp(table.knots.front(), table.knots.back(), i / 19.0);
      const Numbers wanted = {f(x), -2 + 2 * b * x + 3 * c * x * x, 2 * b + 6 * c * x, 6 * c, 0};
      for (int order = 0; order < 5; ++order) EXPECT_NEAR(table.at(x, order), wanted[order], 1e-10) << count;
    }
    EXPECT_EQ(table.at(-5), f(table.knots.front()));
    EXPECT_EQ(table.at(50), f(table.knots.back()));
    EXPECT_EQ(table.at(50, 1), 0);
    EXPECT_TRUE(std::isnan(table.at(NAN)));
  }
}

TEST(Curves, BoundsHoldEveryValue) {
  for (const Table::Kind kind : {Table::Kind::linear, Table::Kind::spline, Table::Kind::pchip}) {
    const Table table = random_table(kind, 12, [](double x) { return std::sin(7 * x * x); });
    for (int trial = 0; trial < 400; ++trial) {
      const double low = 14 * scatter(1, trial) - 2, high = low + 5 * std::pow(scatter(2, trial), 3);
      const int order = trial % 4, stretch = trial % 3 == 0 ? table.stretch_at(low) : 0;
      const auto [least, most] = table.bounds(low, high, order, stretch);
      for (int i = 0; i <= 20; ++i) {
        const double value = table.at(std::lerp(low, high, i / 20.0), order, stretch);
        EXPECT_TRUE(least <= value && value <= most) << trial;
      }
    }
  }
}

text::Columns columns(const std::string& bytes, const std::vector<std::string>& names = {"t", "F"}) {
  return text::read_columns({"f.csv", bytes}, names, [](const std::string& text) { throw Error(text, "a warning"); });
}

TEST(Csv, EveryWayOfSavingGivesTheSameNumbers) {
  const std::vector<Numbers> wanted = {{0, 1.5}, {-2.25, 1234.5}};
  std::string utf16 = "\xff\xfe";
  for (const char c : std::string("t\tF\r\n0\t-2.25\r\n1.5\t1234.5")) utf16 += {c, '\0'};
  for (const std::string& text : std::vector<std::string>{
           "t,F\n0,-2.25\n1.5,1234.5\n", "\xef\xbb\xbfT;f\r\n0;-2,25\r\n1,5;1.234,5\r\n;\r\n", utf16,
           "\"Rig 3, 5\"\" wheel\"\r\r t , F \r0,−2.25\r\r+1.5,1.2345E+03",
           "# t F\n  0   -2.25\n# a remark\n1.5 1234.5\n",
           "note,F,t\n\"two\nlines, quoted\",\"-2,25\",0\n5\" wheel,\"1 234,5\",\"1,5\"\nthe end,,\n",
           "T,t,F\n9,0,-2.25\n9,1.5,\"1,234.5\"\n"}) {
    EXPECT_EQ(columns(text).numbers, wanted) << text;
  }
  EXPECT_EQ(columns("t;H\xd6HE\n1;1,250\n", {"t", "Höhe"}).numbers[1], Numbers{1.25});
  EXPECT_EQ(columns("t,F\n1,\"1,250\"\n2,\"1,000,000\"").numbers[1], (Numbers{1250, 1e6}));
  const text::Columns all = text::read_all_columns({"f.csv", "Runs\nm;x'\n\n1,5;2\n"}, nullptr, nullptr);
  EXPECT_EQ(all.names, (std::vector<std::string>{"m", "x'"}));
  EXPECT_EQ(all.numbers, (std::vector<Numbers>{{1.5}, {2}}));
  EXPECT_EQ(all.lines, std::vector<int>{4});
}

/// A model with the table f, from a file beside it.
Model tabled(const std::string& csv, const std::string& keys, const std::string& rest) {
  const Scratch here;
  here.write("f.csv", csv);
  return Model::parse("table f(file = \"f.csv\", x = \"x\", y = \"y\"" + keys + ")\n" + rest,
                      (here.path / "m.mech").string());
}

const std::string linear = ", interpolate = linear", cube = "x,y\n4,64\n2.5,15.625\n2,8\n1,1\n0,0\n";

std::string sampled(int count, double step, const std::function<double(double)>& f) {
  std::string csv = "x,y\n";
  for (int i = 0; i < count; ++i) csv += fmt::format("{},{}\n", i * step, f(i * step));
  return csv;
}

TEST(Csv, AMistakeNamesTheFileAndItsLine) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> mistakes = {
      {"x,y\n0,0\n\n1,n/a\n", {"line 4", "'n/a'"}},
      {"x,y\n0,0\n#N/A,1\n", {"line 3", "'#N/A'"}},
      {"x,y\n0,0\n1,nan\n", {"line 3", "'nan'"}},
      {"x,y\n0,0\n1,1e999\n", {"line 3", "'1e999'"}},
      {"x,y\n0,0\n1\n", {"line 3", "nothing"}},
      {"x,y\n0,0\n1,3,5\n", {"line 3", "3 cells"}},
      {"x,y\n0,0\n1,\"1,250\"\n", {"line 3", "1.25 or 1250"}},
      {"x,y\n0,0\n1,1\n1,2\n", {"line 4", "repeats", "line 3"}},
      {"x,y\n0,0\n2,1\n1,2\n", {"line 4", "sort"}},
      {"title\nx;y (m)\n0;0\n", {"line 2", "'y (m)'"}},
      {"x,y,y\n0,0,0\n", {"line 1", "2 columns"}},
      {"x,y\n0,0\n1e-300,1e300\n", {"overflows"}},
      {"x,y\n0,0\n", {"needs two"}},
      {"at,x,y\na,1,1\nb,2,1\nTotal,3,2\n", {"line 4", "Total"}},
      {"0,0\n1,1\n", {"no header"}},
      {"", {"no header"}}};
  for (const auto& mistake : mistakes) {
    const std::string message = error_of([&] { tabled(mistake.first, "", ""); });
    EXPECT_TRUE(mentions(message, mistake.second));
    EXPECT_TRUE(mentions(message, {"m.mech:1:", "f.csv"}));
  }
  EXPECT_TRUE(mentions(error_of([] { columns("t;F\n1;1.250\n"); }), {"line 2", "not as 1250"}));
  EXPECT_TRUE(mentions(error_of([] { model(R"(table f(file = "none.csv", x = "x", y = "y"))"); }), {"none.csv"}));
  EXPECT_TRUE(mentions(error_of([] { tabled(cube, ", interpolate = nearest", ""); }), {"nearest", "linear"}));
}

TEST(TableFormulas, PrintWhatReadsBack) {
  Model subject = tabled(cube, "", "coord x = 1");
  const Shown shown = subject.show("diff(diff(f(x), x), x)");
  EXPECT_TRUE(mentions(to_text(shown), {"f(x, 2)"}));
  EXPECT_TRUE(mentions(to_latex(shown), {"f''(x)"}));
  EXPECT_NEAR(tabled(cube, "", "coord x = 1.5\nkinetic x'^2\noutput c = f(x, 2)").eval()["c"], 9, 1e-12);
}

TEST(TableFormulas, AForceThatIsZeroNearTheStartStillDoesWork) {
  Model pushed = tabled("x,y\n50,0\n51,1\n52,0", linear, "coord q = 0\nkinetic q'^2\nforce(on = q, value = f(t))");
  EXPECT_FALSE(pushed.check().energy.has_value());
}

// Oracle: with the density s³ up to 2, the first moment is 2⁵/5 and the second 2⁶/6.
TEST(TableFormulas, ATabulatedDensityIsIntegratedOnce) {
  Model rod = tabled(cube, "",
                     "coord a = 0.3\ngravity [0, -10]\n"
                     "continuum rod(over = s, from = 0, to = 2, density = f(s), at = s*[sin(a), -cos(a)])");
  EXPECT_NEAR(rod.eval()["a''"], -10 * std::sin(0.3) * (32.0 / 5) / (64.0 / 6), 1e-11);
  EXPECT_EQ(to_text(rod.show("system.potential")).find("cos(a)*f(s)"), std::string::npos);
}

class Tables : public testing::TestWithParam<Backend> {
 protected:
  static Trajectory run(Model subject, double until) {
    return subject.simulate({until, until, 1e-10, {"", GetParam()}});
  }
};

// Oracle: on y = x³, (1 + 9x⁴) x'' + 18x³ x'² + 3g x² = 0.
TEST_P(Tables, ABeadFollowsItsWireAsAPositionAndAsAConstraint) {
  const double x = 1.5, v = 0.7, wanted = -(18 * x * x * x * v * v + 30 * x * x) / (1 + 9 * std::pow(x, 4));
  for (const char* wire :
       {"particle P(mass = 2, at = [x, f(x)])", "coord y\nparticle P(mass = 2, at = [x, y])\nconstraint y = f(x)"}) {
    Model bead = tabled(cube, "", fmt::format("coord x = 1.5\ninitial x' = 0.7\n{}\ngravity [0, -10]", wire));
    EXPECT_NEAR(bead.eval({"", GetParam()})["x''"], wanted, 1e-11);
    const Check check = bead.check();
    EXPECT_TRUE(check.agree());
    EXPECT_TRUE(check.energy.has_value());
  }
}

// Oracle: the impulse is the area under the curve, which for a spline through even rows is the trapezoids' too.
TEST_P(Tables, AShortPulseIsNeverSteppedOver) {
  const std::string pushed = "coord q = 0\nkinetic q'^2/2\nforce(on = q, value = f(t))";
  const std::string csv = sampled(10'001, 0.01, [](double t) { return std::abs(t - 37.31) < 0.005 ? 300 : 0; });
  for (const std::string& keys : {linear, std::string()}) {
    const Trajectory motion = run(tabled(csv, keys, pushed), 120);
    EXPECT_NEAR(motion["q'"].back(), 3, 1e-7) << keys;
    EXPECT_NEAR(motion["q"].back(), 3 * (120 - 37.31), 1e-5) << keys;
    EXPECT_LT(motion.summary.switches, 50) << keys;
  }
}

// Oracle: f = sin to 1e-14, so q' = 1 − cos t.
TEST_P(Tables, DenseSmoothDataTakesFewSteps) {
  const std::string csv = sampled(20'001, 0.0005, [](double t) { return std::sin(t); });
  const Trajectory motion = run(tabled(csv, "", "coord q = 0\nkinetic q'^2/2\nforce(on = q, value = f(t))"), 10);
  EXPECT_NEAR(motion["q'"].back(), 1 - std::cos(10.0), 1e-8);
  EXPECT_LT(motion.summary.steps, 1000);
}

// Oracle: the area of the teeth. They come faster than any honest switching, but each only once.
TEST_P(Tables, ABurstOfRowsIsNotEndlessSwitching) {
  std::string csv = "x,y\n";
  for (int i = 0; i <= 2400; ++i) csv += fmt::format("{},{}\n", 50 + i * 1e-7, i % 2 * 10'000);
  const Trajectory motion = run(tabled(csv, linear, "coord q = 0\nkinetic q'^2/2\nforce(on = q, value = f(t))"), 100);
  EXPECT_NEAR(motion["q'"].back(), 1.2, 1e-6);
}

// Oracle: the same rough rows met at once and after a long calm, in which the steps have grown, act alike.
TEST_P(Tables, ALongStepDoesNotBlurASteepPiece) {
  const std::string csv =
      sampled(12, 1e-3, [](double x) { return x > 0 && x < 0.0105 ? 1e3 * std::sin(1e7 * x * x) : 0; });
  const auto speed = [&](int delay) {
    const std::string rest =
        fmt::format("coord q = 0\nkinetic q'^2/2\npotential q^4\nforce(on = q, value = f(t - {}))", delay);
    return run(tabled(csv, "", rest), delay + 1)["q'"].back();
  };
  EXPECT_NEAR(speed(300), speed(0), 1e-8);
}

// Oracle: under the potential |q| a fall from 2 takes 2, so the period is 8.
TEST_P(Tables, ARunCrossesCornersBothWays) {
  const Trajectory motion =
      run(tabled("x,y\n-5,5\n0,0\n5,5", linear, "coord q = 2\nkinetic q'^2/2\npotential f(q)"), 16);
  EXPECT_NEAR(motion["q"].back(), 2, 1e-9);
  EXPECT_EQ(motion.summary.switches, 4);
}

TEST_P(Tables, AMassThatMeetsACornerTakesAPlasticImpact) {
  const std::string bead = "coord x = 0.5\ninitial x' = 1\nparticle P(mass = 1, at = [x, f(x)])";
  EXPECT_NEAR(run(tabled("x,y\n0,0\n1,0\n2,1", linear, bead), 1)["x"].back(), 1.25, 1e-9);
}

// Oracle: the areas of triangles, and the fundamental theorem of calculus.
TEST_P(Tables, IntegralsSeeEveryRowAndEveryMovingCorner) {
  const std::string spike = "x,y\n0,0\n3.1,0\n3.1001,1\n3.1002,0\n9,0", free = "coord x = 2\nkinetic x'^2\n";
  const auto value = [&](const std::string& csv, const std::string& keys, const std::string& e) {
    return tabled(csv, keys, free + "output o = " + e).eval({"", GetParam()})["o"];
  };
  EXPECT_NEAR(value(spike, linear, "integral(s, 0, 9, f(s))"), 1e-4, 1e-13);
  EXPECT_NEAR(value(spike, linear, "integral(s, 4, 0, f(x*s))"), -0.5e-4, 1e-13);
  EXPECT_NEAR(value(spike, linear, "integral(s, 0, x, 2*s*f(s^2))"), 1e-4, 1e-13);
  const std::string teeth = sampled(1001, 0.01, [](double x) { return std::lround(100 * x) % 2; });
  EXPECT_NEAR(value(teeth, linear, "integral(s, 0, 5*x, f(s, 1)^2)"), 1e5, 1e-4);
  const std::string window = "diff(diff(integral(s, -0.5, 3, f(x + s)), x), x)";
  EXPECT_NEAR(value(cube, "", window), 0 - 3 * 1.5 * 1.5, 1e-9);
  EXPECT_NEAR(value(cube, linear, window), 0 - 7, 1e-9);
}

INSTANTIATE_TEST_SUITE_P(On, Tables, testing::ValuesIn(backends()), backend_name);

// Oracle: SciPy's PchipInterpolator([0, 1, 3, 4, 7], [0, 1, 1.5, 6, 2]).
TEST(Curves, ThePchipIsFritschAndButlands) {
  const Table table = Table::through("f", Table::Kind::pchip, {0, 1, 3, 4, 7}, {0, 1, 1.5, 6, 2});
  for (const auto& [x, y] : std::map<double, double>{
           {0.4, 0.49085714285714}, {2, 1.2256493506494}, {3.3, 2.5493181818182}, {6, 4.8148148148148}})
    EXPECT_NEAR(table.at(x), y, 1e-12);
}

TEST(TableDefaults, TheCurveKeepsToItsRowsWhereASplineWouldSwingOut) {
  const std::string thrust = "x,y\n0,0\n0.01,100\n0.02,100\n1,100\n1.01,0\n5,0\n", spike = "x,y\n0,0\n0.01,100\n5,0\n";
  const auto extremes = [](const std::string& csv, const std::string& keys) {
    return std::ranges::minmax(tabled(csv, keys, "output F = f(t)").simulate({5})["F"]);
  };
  for (const std::string& csv : {thrust, spike}) {
    EXPECT_EQ(extremes(csv, "").min, 0);
    EXPECT_NEAR(extremes(csv, "").max, 100, 1e-9);
  }
  EXPECT_LT(extremes(thrust, ", interpolate = spline").min, -1000);
  // A sampled sine has its peaks between rows, and keeps the spline and its curvature.
  const std::string sine = sampled(12, 0.6, [](double x) { return std::sin(x); });
  EXPECT_NEAR(tabled(sine, "", "output c = f(pi/2, 2)").eval()["c"], -1, 0.04);
}

const std::string spring = "x,y\n0,0\n0.01,10\n0.02,20\n0.03,30\n",
                  weight = "param W = 28\ncoord x ~ 0\nkinetic x'^2/2\nforce(on = x, value = W - f(x))\n";

// Oracle: x = (W/k)(1 − cos ωt) with k = 1000, which passes 0.03 at t = 0.05193.
TEST(TableDefaults, ALoadMayNotLeaveRowsThatStillSlope) {
  constexpr Error::Kind failed = Error::Kind::computation;
  EXPECT_TRUE(mentions(error_of([] { tabled(spring, "", weight).simulate({2}); }, failed),
                       {":1:", "'f'", "above x = 0.03", "t = 0.0519", "outside"}));
  EXPECT_TRUE(mentions(error_of([] { tabled(spring, "", replaced(weight, "28", "40")).equilibrium(); }, failed),
                       {"'f'", "outside"}));
  EXPECT_TRUE(mentions(
      error_of([] { tabled(spring, "", replaced(weight, "28", "40") + "potential 500*(x - 0.03)^2").equilibrium(); },
               failed),
      {"'f'", "at the equilibrium"}));
  EXPECT_NEAR(tabled(spring, ", outside = extend", weight).simulate({.until = 2, .tolerance = 1e-10})["x"].back(),
              0.028 * (1 - std::cos(2 * std::sqrt(1000))), 1e-8);
  EXPECT_GT(std::ranges::max(tabled(spring, ", outside = hold", weight).simulate({2})["x"]), 0.2);

  // A swing that returns to the first row, a guarded lookup, an output and a level end are all sound.
  for (const std::string& sound :
       {replaced(weight, "28", "14"), replaced(weight, "f(x)", "if(x < 0.03, f(x), 1000*x)"),
        replaced(weight, "f(x)", "f(min(x, 0.03))"), replaced(weight, "f(x)", "1000*x") + "output F = f(x)"})
    EXPECT_EQ(tabled(spring, "", sound).simulate({2})["t"].back(), 2) << sound;
  EXPECT_EQ(tabled(spring + "0.04,30\n", linear, weight).simulate({2})["t"].back(), 2);

  const Scratch here;
  here.write("f.csv", spring);
  here.write("m.mech", "table f(file = \"f.csv\", x = \"x\", y = \"y\")\n" + weight);
  const SweepTable runs = Model::load(here.path / "m.mech").sweep({.until = 2, .vary = {{"W", 10, 20, 2}}});
  EXPECT_EQ(runs.status[0], "ok");
  EXPECT_TRUE(mentions(runs.status[1], {"'f'", "outside"}));
}

// Oracle: the rows lie on 2 t², whose second derivative is 4.
TEST(TableDefaults, AClocksStampsKeepTheirDigits) {
  std::string seconds = "x,y\n", nanoseconds = seconds;
  for (int i = 0; i < 40; ++i) {
    seconds += fmt::format("1700000000.{:03},{}e-6\n", 123 + i, 2 * i * i);
    nanoseconds += fmt::format("1700000000{:03}000001,{}e-6\n", 123 + i, 2 * i * i);
  }
  const std::vector<std::pair<std::string, std::string>> readings = {
      {seconds, "f(1700000000.123 + t)"},
      {seconds, "f(t + start + 0.123)"},
      {nanoseconds, "f(1e9*(t + 1700000000.123000001))"}};
  for (const auto& [csv, call] : readings) {
    const Trajectory run =
        tabled(csv, "", "param start = 1700000000\noutput y = " + call + ", a = y''").simulate({0.03});
    EXPECT_NEAR(run["y"].back(), 2 * 0.03 * 0.03, 1e-14) << call;
    EXPECT_NEAR(run["a"][1], 4, 1e-9) << call;
    EXPECT_LT(drift({run["a"].begin() + 1, run["a"].end()}), 1e-9) << call;
  }
  EXPECT_TRUE(mentions(to_text(tabled(seconds, "", "coord x").show("f(x)")), {"f(x)"}));
}

TEST(TableDefaults, ARepeatedRowOrOneWithAnEmptyCellIsLeftOut) {
  for (const char* csv :
       {"x,y\n0,0\n1,2\n1,2\n2,4\n2,4\n", "x,y\n-1,\n0,0\n,7\n1,\n2,4\n3,\n", "x\ty\n0\t0\n2\t4\n3\n"})
    EXPECT_EQ(tabled(csv, "", "output y = f(1.5) + f(9)").eval()["y"], 7) << csv;
}

}  // namespace
}  // namespace appell::test
