// Between which values of one load static friction keeps a system at rest.
#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "analysis/equilibrium.h"

namespace appell::analysis {
namespace {

/// How often a load that does not hold is moved to where a linear balance would.
constexpr int most_load_guesses = 20;
/// A load that holds at so many times its unit holds at any.
constexpr double boundless_load = 1e9;
constexpr int range_halvings = 60;
/// What the balance does not read, as a coefficient of friction, is tried at up to so many doublings and halvings.
constexpr int most_load_doublings = 20;

}  // namespace

std::array<double, 2> Statics::load_range(const Vector& varied) {
  workspace_.vary(varied);
  assemble_positions(system_, residual_, workspace_, true);
  scales_.emplace(system_, workspace_, equation_values());
  ContactBalance balance = contact_balance();
  const Expr load = model_.parameters[0].symbol;
  // Limits may read the forces themselves, so each try is repeated until those have settled.
  const auto holds = [&](double value) {
    workspace_[load] = value;
    double miss = balance.distribute();
    for (int pass = 0; pass < most_load_guesses; ++pass) {
      if (const double before = std::exchange(miss, balance.distribute());
          std::abs(miss - before) <= ContactBalance::rounding)
        break;
    }
    return miss <= ContactBalance::rounding;
  };
  const auto first_held = [&] {
    double guess = varied[0];
    for (int pass = 0; pass <= most_load_guesses; ++pass) {
      if (holds(guess)) return guess;
      balance.distribute(load);
      guess = workspace_[load];
    }
    for (int power = 0; power <= most_load_doublings; ++power) {
      for (const int way : {1, -1}) {
        guess = std::ldexp(varied[0] == 0 ? 1 : varied[0], way * power);
        if (holds(guess)) return guess;
      }
    }
    throw Error(fmt::format("no value of {} keeps the system at rest in this position", names_[0]),
                "check that the position is one where it touches, and that it has friction enough",
                Error::Kind::computation);
  };
  const double inside = first_held();
  scale();
  const double unit = std::max(units_[first_load_], std::abs(inside));
  std::array<double, 2> range{};
  for (const int side : {0, 1}) {
    const double way = side == 0 ? -1 : 1;
    double held = inside, reach = unit / range_halvings;
    while (reach < boundless_load * unit && holds(inside + way * reach)) {
      held = inside + way * reach;
      reach *= 2;
    }
    double lost = inside + way * reach;
    for (int pass = 0; pass < range_halvings; ++pass) (holds((held + lost) / 2) ? held : lost) = (held + lost) / 2;
    range[side] = reach >= boundless_load * unit                          ? way * INFINITY
                  : std::abs(held) < 10 * ContactBalance::rounding * unit ? 0
                                                                          : held;
  }
  return range;
}

}  // namespace appell::analysis
