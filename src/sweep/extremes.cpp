#include "sweep/extremes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace appell::sweep {

using namespace algebra;

namespace {

/// An extreme is sought to this share of the tolerance, and never beyond its last digit.
constexpr double extreme_share = 0.01, last_digit = 1e-15;
/// A search that has halved so often may be following rounding. It measures that, and ignores what is within so many
/// times it.
constexpr int suspicious_halvings = 4, most_halvings = 400;
constexpr double noise_margin = 10;
/// Of a step, and of the time: how far before a switch the last sample lies.
constexpr double before_switch = 1e-12, time_rounding = 4e-16;

}  // namespace

Extremes::Extremes(runtime::CompiledModel& compiled, runtime::Observer& observer, const Request& request)
    : compiled_(&compiled), observer_(&observer), wanted_(request.extremes), samples_(wanted_.size()) {
  if (wanted_.empty()) return;
  runtime::Workspace& workspace = compiled.workspace;
  Exprs columns{compiled.system.model.time}, results;
  for (const runtime::Reading& reading : observer.readings()) append(columns, reading.values);
  for (const auto& [column, greatest] : wanted_)
    results.push_back(workspace.with_inputs(greatest ? columns[column] : -columns[column]));
  for (const Expr e : nodes_of(results, {tiers(Tier::branch)})) {
    if (e.op() == Op::sign || e.op() == Op::if_less || e.op() == Op::if_at_most || e.op() == Op::table)
      workspace.prepared(e);
  }
  reads_unknowns_ = std::any_of(results.begin(), results.end(), [&](Expr e) { return workspace.reads_unknowns(e); });
  peaks_.emplace(compiled.system, workspace, results);
  routine_ = workspace.compile(results);
  expressions_ = results;
}

void Extremes::attach(runtime::CompiledModel& compiled, runtime::Observer& observer) {
  compiled_ = &compiled;
  observer_ = &observer;
  if (peaks_) peaks_->attach(compiled.workspace);
}

void Extremes::note(const Vector& row, Vector& best) const {
  for (std::size_t i = 0; i < wanted_.size(); ++i) {
    const double value = row[wanted_[i].column];
    if (i == best.size()) best.push_back(value);
    best[i] = wanted_[i].greatest ? std::max(best[i], value) : std::min(best[i], value);
  }
}

const double* Extremes::at(double t) {
  step_->at(t, y_);
  compiled_->workspace.load(t, y_);
  const bool known = !reads_unknowns_ || compiled_->dynamics.unknowns(t, y_);
  peaks_->find();
  const double* values = routine_(compiled_->workspace.values.data());
  if (known && std::all_of(values, values + wanted_.size(), [](double x) { return std::isfinite(x); })) return values;
  (*observer_)(t, y_);  // it names the cause
  throw Error(fmt::format("a column of --max or --min has no finite value {}", compiled_->workspace.when(t)), "",
              Error::Kind::computation);
}

void Extremes::follow(const numerics::DenseOutput& step, double end, double tolerance, Vector& best) {
  step_ = &step;
  tolerance_ = tolerance;
  // A step that ends at a switch ends on the next branch, which the next step looks at.
  const double from = step.t, to = std::max(from, end - before_switch * (end - from) - time_rounding * end);
  for (int k = 0; k < 5; ++k) {
    const double* values = at(from + (to - from) * k / 4);
    for (int i = 0; i < isize(wanted_); ++i) samples_[i][k] = values[i];
  }
  for (int i = 0; i < isize(wanted_); ++i) {
    const double sign = wanted_[i].greatest ? 1 : -1;
    double greatest = sign * best[i];
    noise_ = searched_ = 0;
    search(i, from, to, samples_[i], greatest);
    best[i] = sign * greatest + 0.0;  // no -0
  }
}

double Extremes::noise(int which, double t) {
  const double plain = at(t)[which];
  double most = 0;
  for (const int seed : {1, 2}) {
    const jit::Disturbance disturbed(seed);
    if (!reads_unknowns_ || compiled_->dynamics.unknowns(t, y_))
      most = std::fmax(most, std::abs(routine_(compiled_->workspace.values.data())[which] - plain));
  }
  return most;
}

void Extremes::search(int which, double from, double to, const Samples& samples, double& best) {
  const auto& f = samples;
  const auto highest = std::max_element(f.begin(), f.end());
  best = std::max(best, *highest);
  double bend = 0;
  for (int k = 2; k < 5; ++k) bend = std::max(bend, std::abs(f[k] - 2 * f[k - 1] + f[k - 2]));
  const double middle = (from + to) / 2,
               enough = best + std::max(extreme_share * tolerance_, last_digit) * std::abs(best);
  // The half with the highest sample goes first, since what it finds may clear the other.
  const int likelier = highest - f.begin() > 2 ? 1 : 0;
  for (const int half : {likelier, 1 - likelier}) {
    // Between two samples it can turn back only if it bends more than it climbs.
    const auto may_exceed = [&](int k) {
      const double rise = 2 * bend - std::abs(f[k + 1] - f[k]);
      return rise > noise_margin * noise_ && std::max(f[k], f[k + 1]) + std::min(rise, bend) > std::max(enough, best);
    };
    const int k = 2 * half;
    if (!(may_exceed(k) || may_exceed(k + 1)) || middle <= from || middle >= to || ++searched_ > most_halvings)
      continue;
    if (searched_ == suspicious_halvings) noise_ = noise(which, middle);
    const double a = half == 0 ? from : middle, b = half == 0 ? middle : to;
    const double early = at(a + (b - a) / 4)[which], late = at(b - (b - a) / 4)[which];
    search(which, a, b, {f[k], early, f[k + 1], late, f[k + 2]}, best);
  }
}

}  // namespace appell::sweep
