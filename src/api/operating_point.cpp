#include "api/operating_point.h"

#include <fmt/format.h>

#include "mechanics/validate.h"

namespace appell {

using namespace algebra;

OperatingPoint::OperatingPoint(mechanics::System& system, const LinearizeOptions& options, text::Notify notify,
                               const numerics::Vector& varied, bool with_outputs)
    : system_(system), notify_(std::move(notify)) {
  runtime::Compilation compilation = compilation_of(options.numeric, notify_);
  compilation.at_rest = options.equilibrium;
  if (options.equilibrium) statics_.emplace(system, compilation);
  compiled = runtime::CompiledModel::build(system, method_of(options.numeric), compilation, notify_, starter(varied));
  if (with_outputs) {
    outputs = observer.emplace(*compiled, true).readings();
    std::erase_if(outputs, [](const runtime::Reading& reading) { return !reading.span; });
  }
  linearizer.emplace(*compiled, outputs);
}

void OperatingPoint::note_feedback(const LoadOptions& options) {
  if (!options.feedback.empty()) return;
  for (const Expr input : linearizer.value().variational.inputs) {
    if (!compiled->workspace.with_inputs(input).reads(tiers(Tier::position, Tier::velocity, Tier::state))) continue;
    notify_(fmt::format("note: A includes the feedback of the input '{0}': open the loop with --set {0}=0",
                        input.symbol().name));
  }
}

runtime::CompiledModel::Starter OperatingPoint::starter(const numerics::Vector& varied) {
  if (!varied.empty()) validate(system_, notify_, varied);
  if (!statics_) {
    return [varied](mechanics::System& system, const mechanics::Residual& residual, runtime::Workspace& workspace) {
      workspace.vary(varied);
      runtime::assemble(system, residual, workspace);
    };
  }
  statics_->solve(varied, notify_);
  if (const model::Constraint* moving = statics_->moving_constraint()) {
    throw system_.model.sources.error(moving->span, fmt::format("{} allows no lasting rest", describe(*moving)),
                                      "leave out --equilibrium, or drive a frame by t in place of the constraint");
  }
  return statics_->starter();
}

void OperatingPoint::move(const numerics::Vector& varied) { compiled->restart(starter(varied), notify_); }

analysis::LinearModel OperatingPoint::linearize() {
  compiled->require_regular_start("a linear model");
  return linearizer.value()();
}

}  // namespace appell
