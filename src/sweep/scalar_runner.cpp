#include "sweep/scalar_runner.h"

#include <algorithm>
#include <cmath>

#include "runtime/servos.h"
#include "sweep/refinement.h"

namespace appell::sweep {
namespace {

mechanics::Residual residual_of(mechanics::System& system, const mechanics::Method* method) {
  runtime::settle_servos(system);
  return make_residual(system, method, true);
}

algebra::Exprs traced_by(const Extremes& extremes, const Means& means) {
  algebra::Exprs all = extremes.tracer.expressions();
  algebra::append(all, means.tracer.expressions());
  return all;
}

text::Notify notes_of(Job& job) {
  return [&job](const std::string& note) { job.notes.push_back(note); };
}

}  // namespace

ScalarRunner::ScalarRunner(mechanics::System& system, const mechanics::Method* method, runtime::Compilation compilation,
                           const Request& request, const std::vector<Vector>& references, const text::Notify& notify)
    : request(request),
      compiled(system, residual_of(system, method), compilation),
      starter(compiled, notify, request.make_starter),
      has_reference(find_reference(references)),
      observer(compiled, false),
      extremes(compiled, observer, request),
      means(compiled, observer, request),
      integrator(compiled, traced_by(extremes, means)) {
  compiled.workspace.direction = request.direction;
  // Left to the first stiff run, its nodes would come in an order that depends on the runs before, and so would its
  // bits.
  compiled.dynamics.compile_slopes();
  compiled.workspace.gaps();
  compiled.dynamics.contacts().rows.prepare();
  if (!compiled.contacts.is_empty()) compiled.dynamics.mobility();
  if (has_reference) starter.prepare();
}

ScalarRunner::ScalarRunner(const ScalarRunner& other, mechanics::System& system)
    : request(other.request),
      compiled(other.compiled, system),
      starter(other.starter),
      has_reference(other.has_reference),
      observer(other.observer),
      extremes(other.extremes),
      means(other.means),
      integrator(other.integrator, compiled) {
  starter.attach(compiled);
  observer.attach(compiled);
  extremes.tracer.attach(compiled, observer);
  means.tracer.attach(compiled, observer);
}

bool ScalarRunner::find_reference(const std::vector<Vector>& references) {
  // An initial value that cannot be resolved is no fault of one run.
  for (const auto& [symbol, start] : compiled.system.model.starts)
    compiled.system.kinematics.resolve(start.value, 0, start.span, "an initial value");
  compiled.start.resize(compiled.residual.state.size());
  return std::any_of(references.begin(), references.end(), [&](const Vector& parameters) {
    try {
      starter.start(parameters, [](const std::string&) {});
      return true;
    } catch (const Error&) {
      return false;
    }
  });
}

bool ScalarRunner::run(Job& job) {
  job.on_lanes = false;
  try {
    do {
      begin(job, false);
      if (!carry(job, INFINITY)) return false;
    } while (wants_another_pass(job));
    return true;
  } catch (const Error& error) {
    job.failure = status_of(error);
    return true;
  }
}

void ScalarRunner::begin(Job& job, bool quickly) {
  job.notes.clear();
  job.extremes = extremes.none();
  job.integrals = means.none();
  if (quickly || request.step > 0) {
    starter.start_quickly(job.parameters, notes_of(job));
  } else {
    starter.start(job.parameters, notes_of(job));
  }
  if (job.tolerance == 0) job.tolerance = request.tolerance.value_or(first_tolerance);
  job.start = compiled.start;
  job.state = simulation::State(job.start);
  take_row(job);
}

bool ScalarRunner::carry(Job& job, double pause) {
  simulation::Schedule schedule{
      request.until, request.until, job.tolerance, nullptr, [&](double) { return request.proceed(); }, notes_of(job)};
  schedule.pause = pause;
  schedule.step = request.step;
  if (follows_steps())
    schedule.stretch = [&](const numerics::DenseOutput& step, double end) { follow(step, end, job); };
  const bool is_first = job.state.t == 0;
  simulation::Run run(integrator, schedule, job.state);
  run.advance(request.until);
  job.state = run.state();
  if (is_first && request.until > 0) job.remark = run.idle_start();
  if (job.state.t < request.until && run.tally().stops.empty()) return false;
  take_row(job);
  return true;
}

void ScalarRunner::land(Job& job) {
  starter.recall(job.parameters, job.start);
  Vector& y = job.state.y;
  if (!compiled.projection.is_empty() && compiled.projection.project(request.until, y, job.tolerance) != nullptr)
    throw Error("the constraints are not met at the end", "", Error::Kind::computation);
  compiled.workspace.load(request.until, y);
  compiled.workspace.follow_branches();
  compiled.dynamics.choose(request.until, y);
  take_row(job);
}

void ScalarRunner::follow(const numerics::DenseOutput& step, double end, Job& job) {
  extremes.follow(step, end, job.tolerance, job.extremes);
  means.follow(step, end, job.tolerance, job.integrals);
}

bool ScalarRunner::wants_another_pass(Job& job) const { return !request.tolerance && job.state.t > 0 && refine(job); }

void ScalarRunner::take_row(Job& job) {
  const Vector& values = observer(job.state.t, job.state.y);
  job.row.resize(1 + values.size());
  job.row[0] = request.direction * job.state.t + 0.0;  // no -0
  std::copy(values.begin(), values.end(), job.row.begin() + 1);
  extremes.report(job.state.t, job.extremes, job.row);
  means.report(job.state.t, job.integrals, job.row);
}

}  // namespace appell::sweep
