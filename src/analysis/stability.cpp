#include "analysis/stability.h"

#include <fmt/format.h>

#include <algorithm>

namespace appell::analysis {
namespace {

/// Amplitudes that differ by less than this share are equal, and the first of them is the greatest.
constexpr double amplitude_tie = 1e-9;
/// The coordinates stand still in a mode if, in natural units, they move by less than this share of the other states.
constexpr double least_motion = 1e-11;

bool loads_read_time(const mechanics::System& system) {
  const auto reads_time = [](Expr e) { return e.reads(algebra::tiers(algebra::Tier::time)); };
  return reads_time(system.potential) || std::ranges::any_of(system.loads, [&](const model::Load& load) {
           return std::ranges::any_of(load.efforts, reads_time);
         });
}

}  // namespace

std::vector<Mode> modes_of(const LinearModel& linear, int coordinates) {
  std::vector<Complex> values = linear.spectrum.values;
  std::erase_if(values, [](Complex z) { return z == 0.0 || z.imag() < 0; });
  std::vector<Mode> modes;
  for (std::vector<Complex>& shape : eigenvectors(linear.A(), values)) {
    double moved = 0, most = 0;
    for (int k = 0; k < isize(shape); ++k) {
      most = std::max(most, std::abs(shape[k]) / linear.units[k]);
      if (k < coordinates) moved = most;
    }
    const auto smaller = [](Complex a, Complex b) { return std::abs(a) * (1 + amplitude_tie) < std::abs(b); };
    const auto end = moved > least_motion * most ? shape.begin() + coordinates : shape.end();
    const Complex z = values[modes.size()], unit = *std::max_element(shape.begin(), end, smaller);
    for (Complex& amplitude : shape) amplitude = amplitude / unit + Complex();  // no -0
    modes.push_back({z, std::abs(z), 0.0 - z.real() / std::abs(z), std::move(shape)});
  }
  return modes;
}

Stability stability_of(mechanics::System& system, Statics& statics, const text::Notify& notify) {
  if (const model::Constraint* moving = statics.moving_constraint()) {
    notify(system.model.sources.warning(
        moving->span, fmt::format("{} allows no lasting rest; it is taken as it stands at t = 0", describe(*moving))));
    return statics.stiffness_verdict();
  }
  try {
    const auto compiled = CompiledModel::build(
        system, nullptr, {}, [](const std::string&) {}, statics.starter());
    const LinearModel linear = Linearizer(*compiled, {})();
    if (linear.drifts) notify("note: the equations change with time: this is the equilibrium at t = 0");
    if (!linear.smooth || !linear.unsteady.empty() || linear.varies) return Stability::unknown;
    // One slow mode may have its sign from rounding alone.
    if (linear.spectrum.zeros == 0 && linear.spectrum.growing <= 1 && statics.may_be_double())
      return Stability::unknown;
    if (linear.spectrum.growing > 0) return Stability::unstable;
    if (!linear.spectrum.decided) return Stability::unknown;
    return linear.spectrum.zeros > 0 ? Stability::neutral : Stability::stable;
  } catch (const Error&) {
    if (loads_read_time(system)) return Stability::unknown;
    const Stability verdict = statics.stiffness_verdict();
    return verdict != Stability::neutral && statics.may_be_double() ? Stability::unknown : verdict;
  }
}

}  // namespace appell::analysis
