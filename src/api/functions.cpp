#include "appell/functions.h"

#include "api/data.h"
#include "mechanics/worked_steps.h"
#include "runtime/batch_evaluator.h"

namespace appell {

using algebra::Graph;
using runtime::BatchEvaluator;

struct Functions::Data {
  std::unique_ptr<Model::Data> model;
  NumericOptions options;
  std::unique_ptr<BatchEvaluator> closed = nullptr, open = nullptr;

  BatchEvaluator& evaluator(Kind kind, bool with_inputs) {
    if (with_inputs && (kind == Kind::outputs || kind == Kind::project))
      throw Error("the outputs and the projection take the model's own inputs", "leave u out");
    std::unique_ptr<BatchEvaluator>& wanted = with_inputs ? open : closed;
    if (wanted) return *wanted;
    const runtime::Compilation compilation{compilation_of(options, model->notify).machine_code, with_inputs};
    wanted = std::make_unique<BatchEvaluator>(
        runtime::CompiledModel::build(model->numeric(), method_of(options), compilation, model->notify), with_inputs);
    return *wanted;
  }
};

Functions::Functions(Model& model, const NumericOptions& options)
    : data_(std::make_unique<Data>(Data{model.data().variant({}, {}), options})) {
  const Graph::Use use(data_->model->graph);
  BatchEvaluator& evaluator = data_->evaluator(Kind::rhs, false);
  mechanics::System& system = evaluator.compiled->system;
  states = mechanics::names_of(evaluator.compiled->residual.state);
  velocities = mechanics::names_of(system.velocities);
  outputs = component_names(evaluator.observer().readings());
  inputs = mechanics::names_of(runtime::free_inputs(system));
  start = evaluator.compiled->start;
  if (const std::optional<runtime::Blows>& blows = evaluator.compiled->blows;
      blows && std::isfinite(blows->next_after(0))) {
    throw system.model.sources.error(system.model.blows[0].span,
                                     "the compiled functions cannot give an impulse after the start",
                                     "use simulate, or remove it and change the rates yourself");
  }
  if (!system.model.events.empty()) {
    data_->model->notify(system.model.sources.warning(
        system.model.events[0].span, "the compiled functions know no events: only simulate and sweep bounce and stop"));
  }
}

Functions::Functions(Functions&& other) noexcept = default;
Functions& Functions::operator=(Functions&& other) noexcept = default;
Functions::~Functions() = default;

void Functions::prepare(Kind kind, bool with_inputs) {
  const Graph::Use use(data_->model->graph);
  data_->evaluator(kind, with_inputs).prepare(kind);
}

void Functions::evaluate(Kind kind, const Arguments& arguments, Strided<double> results, std::ptrdiff_t first,
                         std::ptrdiff_t count) {
  if (kind == Kind::inverse_dynamics && arguments.a.data == nullptr && !velocities.empty())
    throw Error("inverse dynamics needs the accelerations", "give one for each velocity");
  const Graph::Use use(data_->model->graph);
  data_->evaluator(kind, arguments.u.data != nullptr).evaluate(kind, arguments, results, first, count);
}

}  // namespace appell
