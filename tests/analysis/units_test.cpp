// Oracle: the same mechanism in metres, kilograms and seconds, near the origin.
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "random_models.h"
#include "support.h"

namespace appell::test {
namespace {

/// APPELL_SEEDS asks for a longer run.
int seed_count() {
  const char* asked = std::getenv("APPELL_SEEDS");  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  return asked == nullptr ? 24 : std::stoi(asked);
}

/// What a command gives, in SI units: numbers by name, and everything that it says.
struct InSi {
  std::map<std::string, double> numbers;
  std::string words;

  void add(const RandomModel& mechanism, const Evaluation& values, const Units& units) {
    for (const Reading& reading : values.readings) {
      const std::string& name = reading.name;
      if (std::ranges::count(mechanism.coordinates, name.substr(0, name.find('\''))) > 0) {
        numbers[name] = RandomModel::in_si(name, reading.values[0], units);
      } else if (mechanism.text.find(" " + name + " = ") != std::string::npos) {
        numbers[name] = reading.values[0];
      }
    }
  }

  void add(const Linearization& linear, const Units& units) {
    words += fmt::format("steady {}, growing {}, zeros {}", linear.steady, linear.growing,
                         std::ranges::count(linear.eigenvalues, 0.0));
    for (std::size_t i = 0; i < linear.states.size(); ++i) {
      const std::string& row = linear.states[i];
      words += " " + row + (linear.eigenvalues[i].real() == 0 ? " undamped" : "");
      numbers[fmt::format("growth {}", i)] = linear.eigenvalues[i].real() * units.time;
      numbers[fmt::format("frequency {}", i)] = linear.eigenvalues[i].imag() * units.time;
      for (std::size_t j = 0; j < linear.states.size(); ++j) {
        numbers[row + " by " + linear.states[j]] =
            linear.A[i][j] * RandomModel::unit_of(linear.states[j], units) / RandomModel::unit_of(row + "'", units);
      }
    }
  }
};

using Analysis = std::function<void(Model&, const RandomModel&, const Units&, InSi&)>;

void expect_same_in_any_units(bool moving, const Analysis& analyse) {
  int failures = 0;
  for (int seed = 0; seed < seed_count(); ++seed) {
    const RandomModel mechanism(seed, moving);
    const auto result_in = [&](const Units& units) {
      InSi result;
      try {
        Model loaded = Model::parse(mechanism.text, "model",
                                    {units.settings(), [&](const std::string& note) { result.words += note; }});
        analyse(loaded, mechanism, units, result);
      } catch (const Error& error) {
        result.words += "fails: " + error.cause().substr(0, error.cause().find(':'));
      }
      return result;
    };
    const Units units = random_units(seed);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, fmt::join(units.settings(), " ")));
    const InSi plain = result_in({});
    InSi other = result_in(units);
    failures += plain.numbers.empty() ? 1 : 0;
    EXPECT_EQ(other.words, plain.words) << mechanism.text;
    if (other.words != plain.words) continue;
    // A million lengths away, a position is rounded to 1e-10 of a length, and stiff springs multiply that.
    const double tolerance = units.origin == 0 ? 1e-7 : 1e-4;
    const auto differs = std::ranges::find_if(plain.numbers, [&](const auto& entry) {
      return !(std::abs(other.numbers[entry.first] - entry.second) <= tolerance * (1 + std::abs(entry.second)));
    });
    if (differs == plain.numbers.end()) continue;
    ADD_FAILURE() << differs->first << " is " << other.numbers[differs->first] << ", not " << differs->second << "\n"
                  << mechanism.text;
  }
  EXPECT_LE(failures, seed_count() / 10);
}

TEST(AnyUnits, EvalGivesTheSame) {
  expect_same_in_any_units(true, [](Model& loaded, const RandomModel& mechanism, const Units& units, InSi& result) {
    result.add(mechanism, loaded.eval(), units);
  });
}

TEST(AnyUnits, EquilibriumGivesTheSame) {
  expect_same_in_any_units(false, [](Model& loaded, const RandomModel& mechanism, const Units& units, InSi& result) {
    const Equilibrium rest = loaded.equilibrium();
    result.add(mechanism, rest.values, units);
    result.words += fmt::format("verdict {}", static_cast<int>(rest.stability));
  });
}

TEST(AnyUnits, CheckSaysTheSame) {
  expect_same_in_any_units(true, [](Model& loaded, const RandomModel&, const Units&, InSi& result) {
    const Check check = loaded.check();
    EXPECT_TRUE(check.agree());
    result.numbers["freedoms"] = check.freedoms;
    result.words += fmt::format("redundant {}, energy {}, Jacobi {}", check.redundant, check.energy.has_value(),
                                check.jacobi.has_value());
    for (const Check::Cyclic& each : check.cyclic)
      result.words += fmt::format(", {} {}", each.coordinate, each.conserved);
  });
}

TEST(AnyUnits, LinearizeGivesTheSame) {
  for (const bool moving : {true, false}) {
    expect_same_in_any_units(moving, [moving](Model& loaded, const RandomModel&, const Units& units, InSi& result) {
      result.add(loaded.linearize({!moving}), units);
    });
  }
}

}  // namespace
}  // namespace appell::test
