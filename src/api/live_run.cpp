#include "api/live_run.h"

#include <cmath>

#include "runtime/servos.h"

namespace appell {

using namespace algebra;

LiveRun::LiveRun(Model& model, const std::string& name, double value, const SimulateOptions& options)
    : model_(model), data_(model.data().variant({}, {name})) {
  const Graph::Use use(data_->graph);
  data_->notify = model.data().options.notify ? model.data().options.notify : [](const std::string&) {};
  mechanics::System& system = data_->numeric();
  runtime::settle_servos(system);
  guard_.emplace(system);
  auto compiled = std::make_unique<runtime::CompiledModel>(system, make_residual(system, nullptr, true),
                                                           compilation_of({}, data_->notify));
  compiled->workspace.direction = options.until < 0 ? -1 : 1;
  compiled->start.resize(compiled->residual.state.size());
  starter_ = std::make_unique<sweep::Starter>(*compiled, data_->notify);
  starter_->start({value}, [](const std::string&) {});
  simulator_ = std::make_unique<simulation::Simulator>(std::move(compiled));
}

std::optional<report::PageData> LiveRun::page(double value, const SimulateOptions& options) {
  const Graph::Use use(data_->graph);
  if (guard_ && !guard_->holds({&value, 1})) return std::nullopt;
  validate(options);
  starter_->start({value}, data_->notify);
  simulator_->has_run = false;
  RunPage result;
  return recorded_run(model_, *data_, *simulator_, options, result);
}

std::vector<Knob> knobs_of(Model::Data& data) {
  const Graph::Use use(data.graph);
  const model::Model& model = data.reader->model();
  std::map<Expr, double> known;
  const Values values = [&](Expr symbol) { return known.contains(symbol) ? known[symbol] : NAN; };
  std::vector<Knob> knobs;
  const auto add = [&](Expr symbol, Expr formula, text::Span span) {
    const double value = Evaluator(values)(formula);
    const std::string name = symbol.symbol().text();
    const auto& units = model.written_units.contains(name) ? model.written_units : model.units;
    if (std::isfinite(value))
      knobs.push_back(
          {name, value, span.source == 0 ? span.line : -1, units.contains(name) ? units.at(name) : model::Unit()});
    return value;
  };
  for (const model::Variable& parameter : model.parameters) {
    if (parameter.value) known[parameter.symbol] = add(parameter.symbol, *parameter.value, parameter.span);
  }
  for (const model::Variable& input : model.inputs) {
    const bool is_steered = std::ranges::count(model.servos, input.symbol, &model::Servo::by) > 0;
    if (input.value && !is_steered) add(input.symbol, *input.value, input.span);
  }
  for (const auto& [symbol, start] : model.starts) {
    if (start.held) add(symbol, start.value, start.span);
  }
  // Under a constraint, holding one more rate may be one too many.
  for (const Expr rate :
       model.constraints.empty() && model.speeds.empty() && model.servos.empty() ? model.velocities : Exprs()) {
    if (!model.starts.contains(rate) && !rate.symbol().name.ends_with(']')) add(rate, 0, {});
  }
  return knobs;
}

}  // namespace appell
