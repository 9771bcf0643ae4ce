#include "simulation/error_scale.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace appell::simulation {
namespace {

using namespace algebra;

/// Of the greatest motion: the error below which another, of like inertia, is not followed.
constexpr double peer_rounding = 1e-14;
/// An error estimate is a weighted sum of rates, whose weights add up to less than this.
constexpr double noise_gain = 4;
constexpr int disturbances = 2;
/// Of the greatest along a rod: the least size of an element's strain. Else the steps would follow what runs ahead of a
/// wave, down to its last digit.
constexpr double least_strain_share = 0.1;

std::vector<std::vector<int>> fields_of(CompiledModel& compiled) {
  std::vector<std::vector<int>> fields;
  for (const model::Flexible& body : compiled.system.model.flexibles) {
    for (int k = 0; body.is_rod && k < isize(body.modes); ++k) {
      if (k == 0 || body.modes[k].stiffness != body.modes[k - 1].stiffness) fields.resize(fields.size() + 2);
      fields[fields.size() - 2].push_back(compiled.workspace.place(body.modes[k].eta) - 1);
      fields.back().push_back(compiled.workspace.place(prime(body.modes[k].eta)) - 1);
    }
  }
  return fields;
}

}  // namespace

ErrorScale::ErrorScale(CompiledModel& compiled, Arguments& arguments)
    : compiled_(&compiled),
      arguments_(&arguments),
      positions_(isize(compiled.system.model.positions)),
      movers_(positions_),
      fields_(fields_of(compiled)) {
  const mechanics::Residual& residual = compiled.residual;
  for (int i = 0; i < positions_; ++i) {
    for (const Expr v : symbols_of(residual.rates[i], tiers(Tier::velocity)))
      movers_[i].push_back(compiled.workspace.place(v) - 1);
  }
  Exprs diagonal = residual.solved ? residual.solved->diagonal : residual.inertias;
  diagonal.resize(compiled.system.velocities.size());
  inertias_ =
      compiled.workspace.compile_lazily(each([&](Expr e) { return compiled.workspace.with_inputs(e); }, diagonal));
}

void ErrorScale::allowed(const MotionSizes& sizes, const Vector& y, double tolerance, Vector& result) const {
  result.resize(y.size());
  for (int i = 0; i < isize(y); ++i)
    result[i] = tolerance * size(sizes, i, y[i]) + sizes.floor[i] + storage_rounding * std::abs(y[i]);
}

double ErrorScale::measure(const MotionSizes& sizes, double t, const Vector& y, const Vector& change, double tolerance,
                           bool forgives) {
  double most = 0;
  excess_.resize(y.size());
  for (int i = 0; i < isize(y); ++i) {
    const double own = size(sizes, i, y[i]), floor = sizes.floor[i] + storage_rounding * std::abs(y[i]);
    const double share = std::abs(change[i]) / (tolerance * own + floor + std::numeric_limits<double>::min());
    if (std::isnan(share)) return INFINITY;
    if (!forgives || own < 2 * sizes.peak[i]) most = std::max(most, share);
    excess_[i] = change[i] - std::clamp(change[i], -floor, floor);
  }
  return std::max(most, arguments_->shift(t, y, excess_) / tolerance);
}

void ErrorScale::accept(MotionSizes& sizes, const Vector& y) const {
  for (int i = 0; i < isize(y); ++i) {
    sizes.recent[i] = std::max(size_fading * sizes.recent[i], least_size_share * sizes.peak[i]);
    sizes.recent[i] = size(sizes, i, y[i]);
  }
  for (const std::vector<int>& field : fields_) {
    double greatest = 0;
    for (const int i : field) greatest = std::max(greatest, sizes.recent[i]);
    for (const int i : field) sizes.recent[i] = std::max(sizes.recent[i], least_strain_share * greatest);
  }
  for (int i = 0; i < isize(y); ++i) sizes.peak[i] = std::max(sizes.peak[i], sizes.recent[i]);
}

bool MotionSizes::has_stale_floor(double h, double tolerance) const {
  constexpr double stale_growth = 2, telling_share = 0.1;
  if (h < stale_growth * floor_step) return false;
  for (int i = 0; i < isize(floor); ++i) {
    if (floor[i] > telling_share * tolerance * recent[i]) return true;
  }
  return false;
}

void ErrorScale::find_floor(MotionSizes& sizes, double t, const Vector& y, const Vector& f, double h) {
  Workspace& workspace = compiled_->workspace;
  std::ranges::fill(sizes.floor, 0);
  point_ = other_ = y;
  for (int seed = 1; seed <= disturbances; ++seed) {
    for (int i = 0; i < isize(y); ++i) point_[i] = y[i] * (1 + (scatter(seed, i) < 0.5 ? -1 : 1) * storage_rounding);
    const jit::Disturbance disturbed(seed);
    const bool finite = compiled_->dynamics.quick_rates(t * (1 + storage_rounding), point_, other_);
    for (int i = 0; i < isize(y) && finite; ++i)
      sizes.floor[i] = std::max(sizes.floor[i], noise_gain * h * std::abs(other_[i] - f[i]));
  }
  if (compiled_->residual.nonlinear && compiled_->dynamics.rates(t, y, other_)) {
    // What Newton's method leaves of an acceleration that is 0 comes and goes, so a few samples may miss it.
    const Vector& unknowns = compiled_->dynamics.unknown_sizes();
    for (int v = 0; v < isize(compiled_->system.velocities); ++v)
      sizes.floor[positions_ + v] = std::max(sizes.floor[positions_ + v], h * storage_rounding * unknowns[v]);
  }
  const Vector& cancelled = compiled_->dynamics.contacts().noise();
  for (int v = 0; v < isize(cancelled); ++v)
    sizes.floor[positions_ + v] = std::max(sizes.floor[positions_ + v], noise_gain * h * cancelled[v]);
  workspace.load(t, y);
  sizes.floor_step = h;
  add_peers(sizes, y, f, h);
  for (int i = 0; i < positions_; ++i) {
    for (const int v : movers_[i]) sizes.floor[i] = std::max(sizes.floor[i], h * sizes.floor[v]);
  }
}

void ErrorScale::add_peers(MotionSizes& sizes, const Vector& y, const Vector& f, double h) {
  const double* inertia = inertias_(compiled_->workspace.values.data());
  const int n = isize(compiled_->system.velocities);
  const auto root = [&](int v) { return inertia[v - positions_] > 0 ? std::sqrt(inertia[v - positions_]) : 0; };
  double greatest = 0;
  for (int v = positions_; v < positions_ + n; ++v)
    greatest = std::max(greatest, root(v) * std::max({sizes.recent[v], std::abs(y[v]), h * std::abs(f[v])}));
  for (int v = positions_; v < positions_ + n; ++v) {
    if (root(v) > 0) sizes.floor[v] = std::max(sizes.floor[v], peer_rounding * greatest / root(v));
  }
}

double ErrorScale::fastest_rate(const MotionSizes& sizes, double t, const Vector& y, double tolerance) {
  constexpr int passes = 10, settling = 4;
  constexpr double nudge = 100;  // allowed errors: well above rounding, and well within what is linear
  constexpr double linear_share = 1e-6;
  const double share = std::min(tolerance, linear_share);
  Vector change;
  allowed(sizes, y, share, change);
  for (int i = 0; i < isize(y); ++i) change[i] *= scatter(0, i) - 0.5;
  point_ = rates_ = other_ = y;
  if (!compiled_->dynamics.quick_rates(t, y, rates_)) return 0;
  double growth = 0;
  for (int pass = 0; pass <= passes; ++pass) {
    const double size = measure(sizes, t, y, change, share, false) / nudge;
    if (!std::isnormal(size)) return 0;
    if (pass > settling) growth += std::log(size) / (passes - settling);
    for (int i = 0; i < isize(y); ++i) point_[i] = y[i] + change[i] / size;
    if (pass < passes && !compiled_->dynamics.quick_rates(t, point_, other_)) return 0;
    for (int i = 0; i < isize(y); ++i) change[i] = other_[i] - rates_[i];
  }
  return std::exp(growth);
}

}  // namespace appell::simulation
