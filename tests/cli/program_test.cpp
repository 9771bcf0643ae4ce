// The command line, as a user or a script meets it.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "support.h"

namespace appell::test {
namespace {

using Json = nlohmann::json;

class Program : public testing::Test {
 protected:
  Program() {
    here.write("m.mech",
               "param k = 4\ncoord x = 1\nparticle P(mass = 1, at = [x, 0])\npotential k*x^2/2\noutput r = P.origin\n");
  }
  Json json(const std::string& arguments) {
    return Json::parse(here.run("appell " + arguments + " --format json").out);
  }

  Scratch here;
};

TEST_F(Program, JsonHasTheKeysOfTheContract) {
  EXPECT_EQ(json("eval m.mech --set k=9 --set \"x'=2\""),
            Json::parse(R"({"x": 1, "x'": 2, "x''": -9, "r": [1, 0, 0]})"));
  EXPECT_EQ(json("derive m.mech --method kane"),
            Json::parse(R"({"method": "kane", "coordinates": ["x"], "speeds": ["x'"], "order": 0, "definitions": [],
      "equations": ["x'' + k*x"], "constraints": [], "kinematics": [], "Fr": ["-k*x"], "Fr_star": ["-x''"]})"));
  EXPECT_NEAR(json("simulate m.mech --until 1 --tol 1e-9")["r.x"].back(), std::cos(2), 1e-8);
  EXPECT_EQ(json("show m.mech \"-x''\" --on-motion")["value"], "k*x");
  EXPECT_EQ(json("check m.mech")["agree"], true);
  const Json stats = json("stats m.mech --backend interpreter");
  EXPECT_EQ(stats["backend"], "interpreter");
  EXPECT_TRUE(stats.contains("ns_per_call") && stats.contains("ns_per_state") && stats["stages"].contains("compile"));
}

TEST_F(Program, TheOutputsEndingChoosesTheFormat) {
  EXPECT_EQ(here.run("appell derive m.mech -o m.tex && appell simulate m.mech --until 1 --every 1 -o m.csv").status, 0);
  EXPECT_TRUE(mentions(contents(here.path / "m.tex"), {R"(\ddot{x} + kx = 0)"}));
  EXPECT_TRUE(contents(here.path / "m.csv").starts_with("t,x,x',r.x,r.y,r.z\n0,1,0,1,0,0\n1,"));
}

TEST_F(Program, NoFileHoldsWhatItsEndingDenies) {
  const std::map<std::string, std::string> own = {{"derive m.mech", ".tex .json .html"},
                                                  {"eval m.mech", ".json"},
                                                  {"check m.mech", ".json"},
                                                  {"stats m.mech", ".json"},
                                                  {"show m.mech x", ".tex .json"},
                                                  {"equilibrium m.mech --set x~0", ".json"},
                                                  {"export m.mech --to numpy", ".py"},
                                                  {"linearize m.mech --vary k=2:8:2", ".json .html"},
                                                  {"simulate m.mech --until 1", ".CSV .json .html"},
                                                  {"sweep m.mech --until 1 --vary k=1:2:2", ".CSV .json .html"}};
  for (const auto& [call, endings] : own) {
    for (const std::string ending : {".CSV", ".json", ".tex", ".html", ".py", ".xlsx", ".txt"}) {
      const bool fits = ending == ".txt" || endings.find(ending) != std::string::npos;
      const Scratch::Result result = here.run(fmt::format("appell {} -o out{}", call, ending));
      EXPECT_EQ(result.status, fits ? 0 : 2) << call << ending;
      EXPECT_EQ(std::filesystem::remove(here.path / ("out" + ending)), fits) << call << ending;
    }
  }
  EXPECT_TRUE(mentions(here.run("appell eval m.mech -o start.csv").err, {"text (.txt)", "json (.json)"}));
}

TEST_F(Program, ANameOfTheModelNeverTakesThePlaceOfAKey) {
  here.write("m.mech", contents(here.path / "m.mech") +
                           "output status = 7*x, max = [2*x, 0], set = [3*x, 0], definitions = 5*x\n");
  const std::string sweep = "sweep m.mech --until 0 --vary x=2:2:1 --max x,status";
  const Json row = json(sweep);
  for (const auto& [key, value] : std::map<std::string, double>{{"model.status", 14},
                                                                {"max.status", 14},
                                                                {"model.max.x", 4},
                                                                {"max.x", 2},
                                                                {"model.set.x", 6},
                                                                {"set.x", 2}})
    EXPECT_EQ(row.at(key).at(0), value) << key;
  EXPECT_EQ(row.at("status").at(0), "ok");
  EXPECT_EQ(here.run("appell " + sweep + " | head -n 1 | tr , '\\n' | sort | uniq -d").out, "");
  const Json rest = json("equilibrium m.mech --symbolic");
  EXPECT_EQ(rest.at("definitions"), Json::array());
  EXPECT_EQ(rest.at("model.definitions"), "5*x");
}

TEST_F(Program, AWrongCallExitsWithTwoAndTouchesNothing) {
  here.write("old.csv", "precious");
  for (const char* call : {"", "solve m.mech", "eval none.mech", "eval .", "eval m.mech --method kain",
                           "eval m.mech --format csv", "simulate m.mech", "simulate m.mech --until 1/0 -o old.csv",
                           "simulate m.mech --until 1 --every 0", "simulate m.mech --until nan",
                           "simulate m.mech --until 1 --tol 0", "simulate m.mech --until 1 --set k=1/0 -o old.csv",
                           "derive m.mech -o m.mech", "derive m.mech -o no/such/folder"}) {
    const Scratch::Result result = here.run(std::string("appell ") + call);
    EXPECT_EQ(result.status, 2) << call;
    EXPECT_TRUE(result.out.empty() && !result.err.empty()) << call;
  }
  EXPECT_EQ(contents(here.path / "old.csv"), "precious");
}

TEST_F(Program, ALaterFailureExitsWithOneAndKeepsItsRows) {
  here.write("root.mech", "state z\node z' = sqrt(1.05 - t)\n");
  const Scratch::Result result = here.run("appell simulate root.mech --until 2 --every 0.5");
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(std::count(result.out.begin(), result.out.end(), '\n'), 4);
  EXPECT_EQ(here.run("appell eval m.mech -o /dev/full").status, 1);
}

TEST_F(Program, RowsStreamAndCtrlCKeepsThem) {
  // The signal is sent once rows have reached the file, long before the run could end.
  const Scratch::Result result = here.run(
      "appell simulate m.mech --until 1e10 --every 1e3 -o m.csv & "
      "while kill -0 $! && ! { [ -f m.csv ] && [ $(wc -l < m.csv) -gt 2 ]; }; do sleep 0.05; done; kill -INT $!; wait "
      "$!");
  EXPECT_EQ(result.status, 130);
  const std::string rows = contents(here.path / "m.csv");
  const auto lines = std::count(rows.begin(), rows.end(), '\n');
  EXPECT_EQ(std::count(rows.begin(), rows.end(), ','), 5 * lines);
  EXPECT_TRUE(mentions(result.err, {"the " + std::to_string(lines - 1) + " rows so far are kept"}));
}

}  // namespace
}  // namespace appell::test
