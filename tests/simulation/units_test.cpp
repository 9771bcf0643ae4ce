// Oracle: the same run in metres, kilograms and seconds, near the origin.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "random_models.h"
#include "support.h"

namespace appell::test {
namespace {

constexpr int random_runs = 16;
constexpr double seconds_of_run = 1.5;

Model sized(const RandomModel& mechanism, const Units& units, std::string& said) {
  return Model::parse(mechanism.text + "param unused = 0\n", "model",
                      {units.settings(), [&](const std::string& note) { said += note; }});
}

TEST(AnyUnits, SimulateAndSweepGiveTheSame) {
  for (int seed = 0; seed < random_runs; ++seed) {
    const RandomModel mechanism(seed);
    const Units units = random_units(seed);
    SCOPED_TRACE(fmt::format("seed {}: {}\n{}", seed, fmt::join(units.settings(), " "), mechanism.text));
    std::string plain_notes, notes;
    const Trajectory plain = sized(mechanism, {}, plain_notes).simulate({seconds_of_run});
    const Trajectory other = sized(mechanism, units, notes).simulate({seconds_of_run * units.time});
    EXPECT_EQ(notes, plain_notes);
    EXPECT_EQ(other.summary.bounces, plain.summary.bounces);
    ASSERT_EQ(other["t"].size(), plain["t"].size());
    const SweepTable swept =
        sized(mechanism, units, notes).sweep({.until = seconds_of_run * units.time, .vary = {{"unused", 0, 0, 1}}});
    EXPECT_EQ(swept.status[0], "ok");
    for (const char* name : {"across", "up"}) {
      const double allowed = 2e-4 * drift(plain[name]) + 1e-8;  // each run may use up the promise
      double miss = 0;
      for (std::size_t i = 0; i < plain[name].size(); ++i)
        miss = std::max(miss, std::abs(other[name][i] - plain[name][i]));
      EXPECT_LT(miss, allowed) << name;
      EXPECT_NEAR(swept[name][0], plain[name].back(), allowed) << name;
    }
  }
}

}  // namespace
}  // namespace appell::test
