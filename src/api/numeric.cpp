// `eval` and `stats`.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/requirements.h"
#include "api/goal.h"
#include "mechanics/validate.h"

namespace appell {
namespace {

using algebra::Graph;
using algebra::isize;
using runtime::CompiledModel;

std::unique_ptr<CompiledModel> build(
    Model::Data& data, const NumericOptions& options, bool inputs_are_arguments = false,
    const runtime::StageClock& clock = [](const char*) {}, const CompiledModel::Starter& starter = runtime::assemble) {
  return CompiledModel::build(data.numeric(), method_of(options),
                              {compilation_of(options, data.notify).machine_code, inputs_are_arguments}, data.notify,
                              starter, clock);
}

std::string component_name(const std::string& name, std::size_t count, std::size_t i) {
  return count == 1 ? name : name + "." + "xyz"[i];
}

/// The best of several short runs: noise only ever adds time.
template <class Function>
double nanoseconds_per_call(const Function& function) {
  double best = INFINITY;
  long calls = 1;
  for (int run = 0; run < 10;) {
    Stopwatch watch;
    for (long i = 0; i < calls; ++i) function();
    const double seconds = watch.lap();
    if (constexpr double shortest_timing = 2e-3; seconds < shortest_timing) {
      calls *= 2;
      continue;
    }
    best = std::min(best, 1e9 * seconds / static_cast<double>(calls));
    ++run;
  }
  return best;
}

/// Each lane has a state of its own, near the start. The quickest number of lanes counts.
void time_lanes(const tape::Tape& tape, const CompiledModel& compiled, Stats& stats) {
  const numerics::Vector& values = compiled.workspace.values;
  for (const int vectors : {1, 2, 4}) {
    const int lanes = vectors * jit::lane_width();
    jit::LaneRoutine routine(tape, true, lanes);
    if (!routine.is_machine_code()) return;
    jit::AlignedVector arguments;
    for (int i = 0; i < isize(values); ++i) {
      constexpr double state_spread = 0.01;
      const double spread = i >= 1 && i <= isize(compiled.start) ? state_spread : 0;
      for (int lane = 0; lane < lanes; ++lane) arguments.push_back(values[i] + spread * std::sin(isize(arguments)));
    }
    const double time = nanoseconds_per_call([&] { routine(arguments.data()); }) / lanes;
    if (vectors == 1 || time < stats.ns_per_state) std::tie(stats.ns_per_state, stats.lanes) = std::pair(time, lanes);
  }
}

Evaluation eval_for(Model::Data& given, const NumericOptions& options, const Goal& goal) {
  if (goal.unknowns.empty() || goal.require.empty())
    throw Error("'eval' takes --for and --require together", "name the unknowns, and what they are to meet");
  numerics::Vector values;
  {
    const Graph::Use use(given.graph);
    values = first_guesses(given, goal.unknowns);
  }
  const std::unique_ptr<Model::Data> data = with_goal(given, goal);
  const Graph::Use use(data->graph);
  mechanics::System& system = data->numeric();
  const runtime::Compilation compilation = compilation_of(options, data->notify);
  values = analysis::meet_requirements(system, method_of(options), compilation, goal.unknowns, values);
  try {
    validate(system, data->notify, values);
  } catch (const Error& error) {
    throw Error("no sound values meet the requirements: it would take that " + error.cause(),
                "solve for other unknowns", Error::Kind::computation);
  }
  const auto start = [&](mechanics::System& same, const mechanics::Residual& residual, runtime::Workspace& workspace) {
    workspace.vary(values);
    runtime::assemble(same, residual, workspace);
  };
  const std::unique_ptr<CompiledModel> compiled =
      CompiledModel::build(system, method_of(options), compilation, data->notify, start);
  compiled->take_first_impact(data->notify);
  runtime::Observer observe(*compiled, true);
  Evaluation result = evaluation_of(observe.readings(), observe(0, compiled->start));
  observe.check_limits();
  std::erase_if(result.readings,
                [&](const Reading& reading) { return std::ranges::count(goal.unknowns, reading.name) > 0; });
  for (int i = isize(values) - 1; i >= 0; --i)
    result.readings.insert(result.readings.begin(), {goal.unknowns[i], {values[i]}});
  return result;
}

}  // namespace

runtime::Compilation compilation_of(const NumericOptions& options, const text::Notify& notify) {
  if (options.backend == Backend::jit && !has_jit()) {
    throw Error("this build generates no machine code for this processor",
                "leave out --backend: the interpreter gives the same results");
  }
  if (options.backend != Backend::interpreter && has_jit() && !jit::may_execute()) {
    notify(
        "note: this system forbids generated machine code, so the interpreter runs the model. The results are the "
        "same");
    return {false, false};
  }
  return {options.backend != Backend::interpreter, false};
}

const mechanics::Method* method_of(const NumericOptions& options) {
  return options.method.empty() ? nullptr : &mechanics::method_named(options.method);
}

Evaluation evaluation_of(const std::vector<runtime::Reading>& readings, const numerics::Vector& values) {
  Evaluation result;
  auto value = values.begin();
  for (const runtime::Reading& reading : readings) {
    result.readings.push_back({reading.name, {value, value + isize(reading.values)}});
    value += isize(reading.values);
  }
  return result;
}

std::vector<std::string> component_names(const std::vector<runtime::Reading>& readings) {
  std::vector<std::string> names;
  for (const runtime::Reading& reading : readings) {
    for (std::size_t i = 0; i < reading.values.size(); ++i)
      names.push_back(component_name(reading.name, reading.values.size(), i));
  }
  return names;
}

double Evaluation::operator[](const std::string& name) const {
  std::vector<std::string> known;
  for (const Reading& reading : readings) {
    for (std::size_t i = 0; i < reading.values.size(); ++i) {
      if (known.emplace_back(component_name(reading.name, reading.values.size(), i)) == name) return reading.values[i];
    }
  }
  throw Error(fmt::format("there is no value '{}'", name),
              text::suggestion(name, known, "there are " + text::listed(known)));
}

const std::vector<double>& Trajectory::operator[](const std::string& name) const {
  return column_named(names, columns, name);
}

const std::vector<double>& column_named(const std::vector<std::string>& names, const Numbers& columns,
                                        const std::string& name) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return columns[found - names.begin()];
  throw Error(fmt::format("there is no column '{}'", name),
              text::suggestion(name, names, "there are " + text::listed(names)));
}

Evaluation Model::eval(const NumericOptions& options, const Goal& goal) {
  if (!goal.unknowns.empty() || !goal.require.empty()) return eval_for(*data_, options, goal);
  const Graph::Use use(data_->graph);
  const std::unique_ptr<CompiledModel> compiled = build(*data_, options);
  compiled->take_first_impact(data_->notify);
  runtime::Observer observe(*compiled, true);
  const numerics::Vector& values = observe(0, compiled->start);
  observe.check_limits();
  return evaluation_of(observe.readings(), values);
}

std::unique_ptr<CompiledModel> compiled_for(Model::Data& data, const NumericOptions& options,
                                            const CompiledModel::Starter& starter) {
  return build(
      data, options, false, [](const char*) {}, starter);
}

Stats Model::stats(const NumericOptions& options) {
  const Graph::Use use(data_->graph);
  Stats result;
  result.stages = {{"read", data_->read_seconds}};
  Stopwatch watch;
  const auto clock = [&](const char* name) {
    auto stage = std::find_if(result.stages.begin(), result.stages.end(),
                              [&](const Stats::Stage& each) { return each.name == name; });
    if (stage == result.stages.end()) stage = result.stages.insert(stage, {name, 0});
    stage->seconds += watch.lap();
  };
  const mechanics::System& system = data_->numeric();
  clock("kinematics");
  const std::unique_ptr<CompiledModel> compiled = build(*data_, options, true, clock);
  compiled->write_out();
  clock("compile");
  result.backend = compiled->dynamics.is_machine_code() ? Backend::jit : Backend::interpreter;
  result.coordinates = isize(system.model.positions);
  result.velocities = isize(system.velocities);
  result.constraint_rows = isize(system.rows);
  result.nodes = data_->graph.size();
  result.operations = compiled->dynamics.operations();
  result.ns_per_state = result.ns_per_call = nanoseconds_per_call([&] { compiled->dynamics.run(); });
  const tape::Tape* tape = compiled->dynamics.whole_tape();
  if (tape != nullptr && result.backend == Backend::jit) time_lanes(*tape, *compiled, result);
  return result;
}

}  // namespace appell
