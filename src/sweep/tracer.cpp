#include "sweep/tracer.h"

#include <algorithm>
#include <cmath>

namespace appell::sweep {

using namespace algebra;

namespace {

/// Of a step, and of the time: how far before a switch the last sample lies.
constexpr double before_switch = 1e-12, time_rounding = 4e-16;

}  // namespace

Tracer::Tracer(runtime::CompiledModel& compiled, runtime::Observer& observer, const std::vector<int>& columns,
               bool with_kinks)
    : compiled_(&compiled), observer_(&observer) {
  if (columns.empty()) return;
  runtime::Workspace& workspace = compiled.workspace;
  Exprs all{compiled.system.model.time};
  for (const runtime::Reading& reading : observer.readings()) append(all, reading.values);
  expressions_.reserve(columns.size());
  for (const int column : columns) expressions_.push_back(workspace.with_inputs(all[column]));
  for (const Expr e : nodes_of(expressions_, {tiers(Tier::branch)})) {
    if (may_jump(e.op()) || e.op() == Op::table || (with_kinks && is_switch(e.op()))) workspace.prepared(e);
  }
  reads_unknowns_ = std::ranges::any_of(expressions_, [&](Expr e) { return workspace.reads_unknowns(e); });
  peaks_.emplace(compiled.system, workspace, expressions_);
  routine_ = workspace.compile(expressions_);
}

void Tracer::attach(runtime::CompiledModel& compiled, runtime::Observer& observer) {
  compiled_ = &compiled;
  observer_ = &observer;
  if (peaks_) peaks_->attach(compiled.workspace);
}

double Tracer::enter(const numerics::DenseOutput& step, double from, double end) {
  step_ = &step;
  // A step that ends at a switch ends on the next branch, which the next step looks at.
  return std::max(from, end - before_switch * (end - step.t) - time_rounding * end);
}

const double* Tracer::at(double t) {
  step_->at(t, y_);
  compiled_->workspace.load(t, y_);
  runtime::Workspace& workspace = compiled_->workspace;
  runtime::SlidingSwitches& sliding = compiled_->dynamics.sliding();
  if (sliding.acts() && !flagged_.is_built())
    flagged_ = workspace.compile_lazily(each([&](Expr e) { return workspace.with_known_flags(e); }, expressions_));
  const bool known = !(reads_unknowns_ || sliding.acts()) || compiled_->dynamics.unknowns(t, y_);
  if (peaks_) peaks_->find();
  const double* values = sliding.acts() ? sliding.blend(flagged_) : routine_(workspace.values.data());
  if (known && std::all_of(values, values + expressions_.size(), [](double x) { return std::isfinite(x); }))
    return values;
  (*observer_)(t, y_);  // it names the cause
  throw Error("a column of --max, --min, --mean or --rms has no finite value " + compiled_->workspace.when(t), "",
              Error::Kind::computation);
}

double Tracer::noise(int which, double t) {
  const double plain = at(t)[which];
  double most = 0;
  for (const int seed : {1, 2}) {
    const jit::Disturbance disturbed(seed);
    if (!reads_unknowns_ || compiled_->dynamics.unknowns(t, y_))
      most = std::fmax(
          most, std::abs((compiled_->dynamics.sliding().acts() ? at(t)
                                                               : routine_(compiled_->workspace.values.data()))[which] -
                         plain));
  }
  return most;
}

}  // namespace appell::sweep
