#include "analysis/truncation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace appell::analysis {
namespace {

constexpr double max_frequency_error = 0.0093;  // the 1% that is promised, less a margin for the estimate's own error
constexpr double no_coupling = 1e-12;           // a yield, as a share of the strain energy, that is only rounding

/// The real part of xᴴ A x.
double hermitian_form(const std::vector<double>& A, const std::vector<numerics::Complex>& x) {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (std::size_t j = 0; j < x.size(); ++j) sum += A[i * x.size() + j] * std::real(std::conj(x[i]) * x[j]);
  }
  return sum;
}

class TruncationError {
 public:
  TruncationError(CompiledModel& compiled, const LinearModel& linear);

  /// Whether the frequency of the mode with this eigenvalue, and this shape in the independent states, is right to 1%.
  bool is_small(numerics::Complex eigenvalue, const std::vector<numerics::Complex>& shape);

 private:
  /// Twice the kinetic energy of a change of the velocities, and then each body's own velocities in that change.
  Vector velocities(const Vector& change);
  /// Its term of the sum.
  double yield_of(const model::Flexible& body, const model::Flexible::Omitted& omitted, numerics::Complex eigenvalue,
                  const std::vector<numerics::Complex>& motions);
  /// At the operating point.
  double value(Expr e) { return evaluate_(compiled_.workspace.with_inputs(compiled_.system.kinematics.resolve(e))); }

  CompiledModel& compiled_;
  const LinearModel& linear_;
  algebra::Evaluator evaluate_;
  jit::Routine routine_;
  int count_ = 0;            // of the routine's results
  std::vector<int> firsts_;  // among them, of each flexible body's velocities
};

TruncationError::TruncationError(CompiledModel& compiled, const LinearModel& linear)
    : compiled_(compiled), linear_(linear), evaluate_(compiled.workspace.reader()) {
  const mechanics::System& system = compiled.system;
  Exprs results = {system.kinetic_energy()};
  for (const model::Flexible& body : system.model.flexibles) {
    firsts_.push_back(isize(results));
    if (!body.is_rod)
      algebra::append(results, std::ranges::find(system.elements, body.frame, &mechanics::MassElement::frame)->w);
  }
  count_ = isize(results);
  routine_ =
      compiled.workspace.compile(algebra::each([&](Expr e) { return compiled.workspace.with_inputs(e); }, results));
}

// The energy is quadratic in the velocities and the rest is linear, so central differences of any size are exact.
Vector TruncationError::velocities(const Vector& change) {
  const int positions = isize(compiled_.residual.levels[0].variables), size = isize(compiled_.start);
  Vector result(count_);
  const double largest = max_norm(change.data() + positions, size - positions),
               speed = max_norm(compiled_.start.data() + positions, size - positions);
  if (largest == 0) return result;
  const double step = speed > 0 ? speed / largest : 1;
  for (const double side : {-1.0, 1.0, 0.0}) {
    Vector y = compiled_.start;
    for (int j = positions; j < size; ++j) y[j] += side * step * change[j];
    compiled_.workspace.load(0, y);
    const double* values = routine_(compiled_.workspace.values.data());
    result[0] += (side == 0 ? -2 : 1) * values[0] / (step * step);
    for (int k = 1; k < count_; ++k) result[k] += side * values[k] / (2 * step);
  }
  return result;
}

double TruncationError::yield_of(const model::Flexible& body, const model::Flexible::Omitted& omitted,
                                 numerics::Complex eigenvalue, const std::vector<numerics::Complex>& motions) {
  const double mass = value(omitted.mass), time_squared = value(omitted.time_squared),
               square = std::norm(eigenvalue) * time_squared;
  if (mass == 0) return 0;  // the static shapes of a body without mass are all that it has
  std::vector<numerics::Complex> x;
  double strain_energy = 0;
  for (const auto& [k, scale, preload] : omitted.patterns) {
    x.push_back(motions[k] * (value(preload) - value(scale) * time_squared * eigenvalue * eigenvalue));
    if (const int mode = k - mechanics::MassElement::rigid; mode >= 0)
      strain_energy += value(scale * body.modes[mode].stiffness) * std::norm(motions[k] / eigenvalue);
  }
  const double a = hermitian_form(omitted.compliance, x), b = hermitian_form(omitted.inertia, x);
  if (a <= 0) return 0;
  const double yielded = mass * a * a / (square * std::abs(a - square * b));
  return a < square * b && yielded > no_coupling * strain_energy ? std::max(yielded, strain_energy) : yielded;
}

bool TruncationError::is_small(numerics::Complex eigenvalue, const std::vector<numerics::Complex>& shape) {
  Vector in_phase(compiled_.start.size()), in_quadrature = in_phase;
  for (int i = 0; i < isize(in_phase); ++i) {
    for (int j = 0; j < isize(shape); ++j) {
      in_phase[i] += linear_.directions(i, j) * shape[j].real();
      in_quadrature[i] += linear_.directions(i, j) * shape[j].imag();
    }
  }
  const Vector first = velocities(in_phase), second = velocities(in_quadrature);
  double yielded = 0;
  for (int k = 0; k < isize(firsts_); ++k) {
    const model::Flexible& body = compiled_.system.model.flexibles[k];
    if (body.is_rod) continue;
    std::vector<numerics::Complex> motions;
    motions.reserve(mechanics::MassElement::rigid + body.modes.size());
    for (int i = 0; i < mechanics::MassElement::rigid + isize(body.modes); ++i)
      motions.emplace_back(first[firsts_[k] + i], second[firsts_[k] + i]);
    for (const model::Flexible::Omitted& omitted : body.omitted)
      yielded += yield_of(body, omitted, eigenvalue, motions);
  }
  return yielded / 2 <= max_frequency_error * std::abs(first[0] + second[0]);
}

}  // namespace

void keep_accurate_modes(std::vector<Mode>& modes, CompiledModel& compiled, const LinearModel& linear,
                         const text::Notify& notify) {
  if (std::ranges::all_of(compiled.system.model.flexibles, &model::Flexible::is_rod)) return;
  TruncationError error(compiled, linear);
  const auto count =
      std::erase_if(modes, [&](const Mode& mode) { return !error.is_small(mode.eigenvalue, mode.shape); });
  if (count == 0) return;
  notify(
      fmt::format("note: {} left out, since the flexible bodies have too few shapes to give {} to 1%: give them "
                  "more 'modes' to see more",
                  count == 1 ? "one mode is" : fmt::format("{} modes are", count), count == 1 ? "it" : "them"));
}

}  // namespace appell::analysis
