#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "support.h"

namespace appell::test {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

constexpr const char* oscillator =
    "param k = 4, c = 0, m = 1\ncoord x = 1\nparticle P(mass = m, at = [x, 0])\nforce(on = x, value = -k*x - c*x')\n";
constexpr const char* dropped =
    "param r = 0.5\ncoord y = 1\nparticle P(mass = 1, at = [0, y])\ngravity [0, -10]\n"
    "event(when = y, action = bounce(r))\n";
constexpr const char* tethered =
    "param a = 1\ncoord x = sin(a), y ~ -1\nparticle P(mass = 1, at = [x, y])\ngravity [0, -10]\n"
    "constraint rod: x^2 + y^2 = 1\noutput pull = 2*rod.multiplier\n";

TEST(Sweep, AGridHasTheLastNameFastestAndFollowsTheClosedForm) {
  for (const char* method : {"", "lagrange"}) {
    const SweepTable table = model(oscillator)
                                 .sweep({.until = 3,
                                         .vary = {{"k", 1, 9, 5}, {"x'", -1, 2, 4}},
                                         .max = {"x"},
                                         .min = {"x'"},
                                         .tolerance = 1e-11,
                                         .numeric = {method}});
    EXPECT_EQ(table.names, (Settings{"set.k", "set.x'", "t", "x", "x'", "max.x", "min.x'"}));
    ASSERT_EQ(table.summary.on_lanes, 20);
    for (int i = 0; i < 20; ++i) {
      const int row = i / 4;
      const double w = std::sqrt(1 + 2 * row), v = i % 4 - 1, amplitude = std::hypot(1, v / w);
      EXPECT_EQ(table["set.x'"][i], v);
      EXPECT_NEAR(table["x"][i], std::cos(3 * w) + v / w * std::sin(3 * w), 1e-9);
      if (v >= 0) {
        EXPECT_NEAR(table["max.x"][i], amplitude, 1e-9);
      }
      EXPECT_NEAR(table["min.x'"][i], -w * amplitude, 1e-9);
    }
  }
}

TEST(Sweep, EachLaneHasItsOwnBouncesAndStop) {
  const double fall = std::sqrt(0.2);
  const SweepTable table = model(std::string(dropped) + "event(when = if(t < 0.5, 1, y'), action = stop)")
                               .sweep({.until = 5, .vary = {{"r", 0.3, 0.9, 13}}, .min = {"y"}, .tolerance = 1e-10});
  EXPECT_EQ(table.summary.on_lanes, 13);
  for (int i = 0; i < 13; ++i) {
    const double r = table["set.r"][i];
    EXPECT_NEAR(table["t"][i], fall * (1 + r), 1e-9);
    EXPECT_NEAR(table["y"][i], r * r, 1e-9);
    EXPECT_NEAR(table["min.y"][i], 0, 1e-9);
  }
}

// Runs that assemble, bounce and fail, so that each thread adds to its own copy of the formulas while the others run.
TEST(Sweep, ThreadsShareOneCompiledModel) {
  const std::string text = std::string(tethered) + "const n = 1\nevent(when = x + 0.2*n, action = bounce(1))\n" +
                           "output energy = system.energy, root = sqrt(1.2 - a)\n";
  const SweepTable table =
      model(text).sweep({.until = 1, .vary = {{"n", 1, 2, 2}, {"a", 0.5, 1.5, 40}}, .tolerance = 1e-9, .threads = 4});
  for (int i = 0; i < 80; ++i) {
    const double a = table["set.a"][i];
    if (a > 1.2) {
      EXPECT_TRUE(mentions(table.status[i], {"sqrt"}));
    } else {
      EXPECT_NEAR(table["energy"][i], -10 * std::cos(a), 1e-6);
    }
  }
}

TEST(Sweep, NoPulseIsSteppedOver) {
  const SweepTable table =
      model(
          "param s = 1\ncoord x\nparticle P(mass = 1, at = [x, 0])\n"
          "force(on = x, value = if((t - s)^2 < 1e-10, 1e5, 0))\noutput blip = if(abs(x - 1) < 1e-6, 7, 0)")
          .sweep({.until = 10, .vary = {{"s", 1, 8, 11}}, .max = {"blip"}});
  EXPECT_EQ(table.summary.on_lanes, 11);
  for (int i = 0; i < 11; ++i) {
    EXPECT_NEAR(table["x"][i], 2 * (10 - table["set.s"][i]), 1e-6);
    EXPECT_EQ(table["max.blip"][i], 7);
  }
}

// The period is 2π/AGM(1, cos(a/2)) over ω, and the pull at the bottom is m g (3 − 2 cos a).
TEST(Sweep, ConstrainedRunsKeepTheirConstraints) {
  const SweepTable table = model(std::string(tethered) + "event(when = x, action = stop)")
                               .sweep({.until = 5, .vary = {{"a", 0.2, 1.5, 9}}, .tolerance = 1e-10});
  const SweepTable pulls =
      model(tethered).sweep({.until = 2, .vary = {{"a", 0.2, 1.5, 9}}, .max = {"pull"}, .tolerance = 1e-10});
  EXPECT_EQ(table.summary.on_lanes, 9);
  for (int i = 0; i < 9; ++i) {
    const double a = table["set.a"][i];
    double mean = 1, other = std::cos(a / 2);
    for (int pass = 0; pass < 8; ++pass) std::tie(mean, other) = std::pair((mean + other) / 2, std::sqrt(mean * other));
    EXPECT_NEAR(table["t"][i], std::numbers::pi / 2 / mean / std::sqrt(10), 1e-8);
    EXPECT_NEAR(table["y"][i], -1, 1e-12);
    EXPECT_NEAR(pulls["max.pull"][i], 10 * (3 - 2 * std::cos(a)), 1e-7);
  }
}

// The coupler of a parallelogram never turns, though it passes through flat positions where it could.
TEST(Sweep, ASingularPositionKeepsItsBranch) {
  const SweepTable table =
      model(
          "param w = 3\ncoord a = 1, b ~ 0, c ~ 1\ninitial a' = w\nkinetic (a'^2 + b'^2 + c'^2)/2\n"
          "constraint [cos(a) + 2*cos(b), sin(a) + 2*sin(b)] = [2 + cos(c), sin(c)]")
          .sweep({.until = 2, .vary = {{"w", 0.1, 6, 8}}, .tolerance = 1e-8});
  EXPECT_GT(table.summary.on_lanes, 0);
  EXPECT_LT(table.summary.on_lanes, 8);
  for (int i = 0; i < 8; ++i) {
    EXPECT_NEAR(table["a"][i], 1 + 2 * table["set.w"][i], 1e-5);
    EXPECT_NEAR(table["b"][i], 0, 1e-5);
  }
}

TEST(Sweep, AFailedOrStiffRunSpoilsNoOther) {
  const SweepTable table = model(std::string(oscillator) + "state z = 0\node z' = if(c < 0, 1 + z^2, 0)")
                               .sweep({.until = 2,
                                       .listed = {{"m", "c"}, {{1, 0}, {-1, 0}, {0, 0}, {1, -1}, {1, 1e7}, {4, 0}}},
                                       .tolerance = 1e-9,
                                       .threads = 1});
  EXPECT_EQ(table.summary.failed, 3);
  EXPECT_TRUE(mentions(table.status[1], {"the mass of 'P' is -1"}));
  EXPECT_TRUE(mentions(table.status[2], {"no mass resists"}));
  EXPECT_TRUE(mentions(table.status[3], {"z blows up at t = 1.570"}));
  EXPECT_TRUE(std::isnan(table["x"][3]));
  EXPECT_NEAR(table["x"][0], std::cos(4), 1e-7);
  EXPECT_NEAR(table["x"][4], std::exp(-8e-7), 1e-9);
  EXPECT_NEAR(table["x"][5], std::cos(2), 1e-7);
  EXPECT_NEAR(model(dropped).sweep({.until = 5, .vary = {{"r", 0.5, 1, 2}}})["y'"][0], 0, 1e-12);
}

TEST(Sweep, TheBitsDependOnNeitherThreadsNorNeighboursNorBackend) {
  const std::vector<std::pair<std::string, Range>> cases = {
      {std::string(oscillator) + "force(on = x, value = sin(x))", {"c", 0, 3e4, 21}},
      {dropped, {"r", 0.2, 1, 21}},
      {tethered, {"a", 0, 1.5, 21}}};
  for (const auto& [text, range] : cases) {
    const auto rows = [&subject = text](const SweepOptions& options) {
      Settings lines;
      model(subject).sweep(options, {[](const Settings&) {},
                                     [&](auto row, const auto& status) { lines.push_back(csv_row(row, status)); }});
      return lines;
    };
    SweepOptions options{.until = 2, .vary = {range}, .threads = 1};
    const Settings whole = rows(options);
    options.threads = 3;
    EXPECT_EQ(rows(options), whole);
    options.first = 13;
    options.count = 5;
    options.numeric.backend = Backend::interpreter;
    EXPECT_EQ(rows(options), Settings(whole.begin() + 13, whole.begin() + 18));
  }
}

TEST(Sweep, AConstMaySizeTheModel) {
  const SweepTable table = model("const n = 1\nparam v = 1\nfor i in 1..n\nstate z[i] = 0\node z[i]' = i*v\nend")
                               .sweep({.until = 1, .vary = {{"v", 1, 2, 2}, {"n", 1, 2, 3}}, .max = {"z[2]"}});
  EXPECT_EQ(table.names, (Settings{"set.v", "set.n", "t", "z[1]", "z[2]", "max.z[2]"}));
  EXPECT_TRUE(std::isnan(table["z[2]"][3]));
  EXPECT_NE(table.status[4], "ok");
  EXPECT_NEAR(table["max.z[2]"][5], 4, 1e-12);
}

TEST(Sweep, ItStopsWhenAskedAndKeepsItsRowsInOrder) {
  const SweepTable table =
      model(oscillator).sweep({.until = 1, .vary = {{"x", 0, 1e12, 1'000'000'000'001}}, .proceed = [](auto done, auto) {
                                 return done < 500;
                               }});
  EXPECT_FALSE(table.summary.finished);
  for (std::size_t i = 0; i < table.status.size(); ++i) EXPECT_NEAR(table["set.x"][i], static_cast<double>(i), 1e-9);
}

TEST(Sweep, TheProgramReadsRunsAndWritesCsvAndJson) {
  const Scratch here;
  here.write("o.mech", oscillator);
  here.write("runs.csv", "\xef\xbb\xbfm;x'\r\n0,5;0\r\n-1;0\r\n");
  const Scratch::Result listed = here.run("appell sweep o.mech --until 0 --runs runs.csv");
  EXPECT_EQ(listed.status, 0);
  EXPECT_EQ(listed.out, "set.m,set.x',t,x,x',status\n0.5,0,0,1,0,ok\n-1,0,,,,the mass of 'P' is -1 (o.mech:3:1)\n");
  EXPECT_EQ(csv_text("=a, \"b\""), "\"'=a, \"\"b\"\"\"");

  const auto json =
      nlohmann::json::parse(here.run("appell sweep o.mech --until 1 --vary k=1:4:9000 --format json").out);
  ASSERT_EQ(json["status"].size(), 9000U);
  for (const int i : {0, 4000, 8999})
    EXPECT_NEAR(json["x"][i], std::cos(std::sqrt(json["set.k"][i].get<double>())), 1e-6);

  for (const auto& [options, word] : Pairs{{"", "varies nothing"},
                                           {"--vary kk=1:2:2", "kk"},
                                           {"--vary k=1:2:2 --max y", "no column"},
                                           {"--runs runs.csv --vary m=1:2:2", "twice"},
                                           {"--runs none.csv", "none.csv"},
                                           {"--runs runs.csv -o runs.csv", "itself"}}) {
    const Scratch::Result result = here.run("appell sweep o.mech --until 1 " + options);
    EXPECT_EQ(result.status, 2) << options;
    EXPECT_TRUE(mentions(result.err, {word}));
    EXPECT_EQ(result.out, "");
  }
}

}  // namespace
}  // namespace appell::test
