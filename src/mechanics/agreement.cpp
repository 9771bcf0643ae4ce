#include "mechanics/agreement.h"

#include <algorithm>
#include <cmath>

#include "mechanics/recursive.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

/// Two values agree within this share of their size, and so many times their noise.
constexpr double agreeing_share = 1e-9, noise_margin = 10;
/// A model is large with more velocities than the first, or where those times the rows are more than the second.
constexpr long most_compared_velocities = 400, most_eliminated_entries = 5000;

/// One version of the equations: their residuals should be hᵀ(R + Aᵀλ), or hᵀR without multipliers.
struct Version {
  std::string name;
  const Basis* basis;
  Exprs residuals;
  bool has_multipliers;
};

/// Adds values for the speeds and their rates, and makes the accelerations satisfy the constraints.
Values completed(const Values& state, System& system, const Basis& basis) {
  const auto known = std::make_shared<std::map<Expr, double>>();
  Values values = [known, state](Expr symbol) { return known->contains(symbol) ? known->at(symbol) : state(symbol); };
  const auto set = [&](Expr symbol, Expr value) {
    const double number = Evaluator(values)(value);
    (*known)[symbol] = number;
  };
  for (int i = 0; i < isize(system.speeds); ++i) set(system.model.speeds[i].symbol, system.speeds[i]);
  for (const auto& [acceleration, value] : basis.accelerations) set(acceleration, value);
  for (int i = 0; i < isize(system.speeds); ++i)
    set(prime(system.model.speeds[i].symbol), system.kinematics.rate(system.speeds[i]));
  return values;
}

bool is_near(Probe& probe, Expr e, double expected, double tolerance) {
  return std::abs(probe(e) - expected) <= tolerance + noise_margin * probe.noise(e);
}

bool satisfies_constraints(const Basis& basis, System& system, Probe& probe) {
  Rewriter eliminate = basis.eliminator();
  return std::all_of(system.rows.begin(), system.rows.end(), [&](const Row& row) {
    Exprs misses = basis.project(row.A.dense());
    if (row.order <= 2 && basis.gives_accelerations) misses.push_back(eliminate(row_at(row, 2, system.kinematics)));
    return std::all_of(misses.begin(), misses.end(), [&](Expr miss) { return is_near(probe, miss, 0, 0); });
  });
}

void compare(const std::vector<Version>& versions, const Basis& free, const Exprs& held, Probe& probe,
             std::set<std::string>& differing) {
  // The majority's R is the median of those that give it whole.
  const int n = isize(held);
  std::vector<double> median(n), slack(n);
  for (int j = 0; j < n; ++j) {
    std::vector<std::pair<double, double>> votes;
    for (const Version& version : versions) {
      const Expr vote = version.basis != &free ? 0 : version.residuals[j] - (version.has_multipliers ? held[j] : 0);
      if (version.basis == &free && std::isfinite(probe(vote))) votes.emplace_back(probe(vote), probe.noise(vote));
    }
    if (votes.empty()) {
      throw Error("the equations have no finite value near the initial state, so they cannot be compared",
                  "run 'eval' to see why", Error::Kind::computation);
    }
    std::sort(votes.begin(), votes.end());
    median[j] = votes[votes.size() / 2].first;
    slack[j] = agreeing_share * std::abs(median[j]);
    for (const auto& [value, noise] : votes) slack[j] += noise;
  }
  for (const Version& version : versions) {
    for (int r = 0; r < isize(version.residuals); ++r) {
      double expected = 0, tolerance = 0;
      for (int j = 0; j < n; ++j) {
        const Expr h = version.basis->directions[r][j];
        if (h.is_zero()) continue;
        const double force = median[j] + (version.has_multipliers ? probe(held[j]) : 0);
        expected += probe(h) * force;
        tolerance +=
            std::abs(probe(h)) * (slack[j] + probe.noise(held[j])) + noise_margin * probe.noise(h) * std::abs(force);
      }
      if (!is_near(probe, version.residuals[r], expected, tolerance)) differing.insert(version.name);
    }
  }
}

}  // namespace

bool is_large(const System& system) {
  const long n = isize(system.velocities);
  return n > most_compared_velocities || n * isize(system.rows) > most_eliminated_entries;
}

std::vector<std::string> disagreeing(System& system, std::span<const Method> methods, const States& states) {
  const auto version = [&](const Method& method, const Basis& basis) {
    WorkedSteps unwanted;
    return Version{std::string(method.name), &basis, method.derive(system, basis, unwanted).residuals,
                   method.has_multipliers()};
  };
  const Basis free = free_basis(system);
  std::vector<Version> whole = {{"recursive", &free, Recursion(system).balance(), false}};
  for (const Method& method : methods) whole.push_back(version(method, free));

  std::set<std::string> differing;
  for (const Values& state : states) {
    if (is_large(system)) {
      Probe probe(state);
      compare(whole, free, system.constraint_terms(), probe, differing);
      continue;
    }
    // Each state chooses its own independent variables, which may be singular at another.
    const Basis in_speeds = choose_basis(system, {}, state, false).value_or(free);
    const Basis independent = choose_basis(system, {}, state, true).value_or(free);
    std::vector<Version> versions = whole;
    for (const Method& method : methods) {
      const Basis& printed = method.variables == Method::Variables::speeds ? in_speeds
                             : method.has_multipliers()                    ? free
                                                                           : independent;
      if (printed.speeds != free.speeds) versions.push_back(version(method, printed));
    }
    Probe probe(completed(state, system, independent));
    compare(versions, free, system.constraint_terms(), probe, differing);
    if (!satisfies_constraints(independent, system, probe)) differing.insert("elimination");
  }
  return {differing.begin(), differing.end()};
}

}  // namespace appell::mechanics
