// The pages of `simulate`, `derive`, `equilibrium`, `linearize` and `sweep`.
#include "appell/page.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "api/data.h"
#include "api/live_run.h"
#include "api/mode_motions.h"
#include "api/page_basis.h"
#include "api/scene_recorder.h"
#include "api/simulate.h"
#include "api/times.h"
#include "report/thinning.h"

namespace appell {
namespace {

using namespace algebra;

// With the page's own 1.6 MB and its equations, these keep a page under 10 MB.
constexpr std::size_t most_table_numbers = 400'000, most_motion_numbers = 450'000, most_snapshots = 4000;
constexpr double most_sweep_numbers = 4e6;

constexpr std::string_view varied_prefix = "set.";

/// Takes down a run.
class Recording {
 public:
  Recording(simulation::Simulator& simulator, const SimulateOptions& options)
      : names(column_names(simulator)),
        compiled_(*simulator.compiled),
        recorder_(compiled_),
        schedule_(schedule_of(options)),
        reports_start_(reports_start(options)) {
    mechanics::System& system = compiled_.system;
    Exprs checks = {system.kinetic_energy() + system.potential_energy()};
    names.emplace_back("system.energy");
    for (const mechanics::Row& row : system.rows) {
      if (row.order > 1 || row.f.is_zero()) continue;
      checks.resize(2);
      checks[1] = make(Op::max, {checks[1], make(Op::abs, {row.f})});
    }
    if (checks.size() > 1) names.emplace_back("system.constraint_error");
    checks_ = compiled_.workspace.compile(each([&](Expr e) { return compiled_.workspace.with_inputs(e); }, checks));
    scene = recorder_.scene();
  }

  /// Every so many rows have a snapshot, and the last always has one.
  void row(double t, const numerics::Vector& y, const numerics::Vector& readings) {
    last_ = y;
    compiled_.workspace.load(t, y);
    const double* checks = checks_(compiled_.workspace.values.data());
    row_ = {compiled_.workspace.values[0] + 0.0};  // no -0
    append(row_, readings);
    row_.insert(row_.end(), checks, checks + checks_.tape().results.size());
    if (rows.count() % stride_ == 0) take();
    if (rows.count() == 0) {
      due_.emplace(schedule_, 0);
      if (!reports_start_) gained.push_back(0);
    } else if (due_ && t == due_->next()) {
      due_->write_next(y);
    } else if (gained.size() < most_table_numbers) {
      gained.push_back(rows.count());
    }
    rows.add(row_);
  }

  bool take_back() {
    rows = report::Thinning(most_table_numbers);
    snapshots.clear();
    gained.clear();
    stride_ = 1;
    return true;
  }

  /// While the compiled model lasts.
  void finish() {
    if (!snapshots.empty() && snapshots.back().t != std::abs(row_[0]))
      snapshots.push_back(recorder_(std::abs(row_[0]), last_));
  }

  std::vector<std::string> names;
  report::Thinning rows{most_table_numbers};
  std::vector<std::int64_t> gained;  ///< the rows that fall between those that are due
  Scene scene;
  std::vector<Snapshot> snapshots;

 private:
  void take() {
    const Snapshot& snapshot = snapshots.emplace_back(recorder_(std::abs(row_[0]), last_));
    std::size_t size = 7 * snapshot.poses.size();
    for (const auto& curve : snapshot.curves) size += 3 * curve.size();
    for (const auto& amplitudes : snapshot.amplitudes) size += amplitudes.size();
    if (snapshots.size() < std::clamp<std::size_t>(most_motion_numbers / size, 4, most_snapshots)) return;
    std::erase_if(snapshots, [first = snapshots.data()](const Snapshot& each) { return (&each - first) % 2 == 1; });
    stride_ *= 2;
  }

  runtime::CompiledModel& compiled_;
  SceneRecorder recorder_;
  jit::Routine checks_;
  simulation::Schedule schedule_;
  bool reports_start_;
  std::optional<simulation::Rows> due_;
  numerics::Vector last_, row_;
  std::int64_t stride_ = 1;
};

/// The table, with what each column is.
report::PageRun run_of(Recording& recording, const simulation::Simulator& simulator, bool ends_at_event) {
  report::PageRun run;
  run.table = {recording.names, recording.rows.columns(), recording.rows.count()};
  run.written = 1;
  const model::Model& model = simulator.compiled->system.model;
  Exprs quaternions;
  for (const model::Attitude& attitude : model.attitudes)
    quaternions.insert(quaternions.end(), attitude.q.begin(), attitude.q.end());
  for (const runtime::Reading& reading : simulator.observer.readings()) {
    for (const Expr value : reading.values) {
      if (reading.span) {
        run.outputs.push_back(run.written);
      } else if (run.written <= isize(model.positions)) {
        (contains(quaternions, value) ? run.quaternions : run.coordinates).push_back(run.written);
      }
      ++run.written;
    }
  }
  const bool is_thinned = run.table.rows > std::ssize(run.table.columns[0]);
  if (!is_thinned) run.gained = std::move(recording.gained);
  if (ends_at_event) std::erase(run.gained, run.table.rows - 1);
  return run;
}

/// A page plays forward, so a run into the past starts at its end.
void turn_forward(report::PageRun& run, std::vector<Snapshot>& motion) {
  std::ranges::reverse(motion);
  const double length = motion.front().t;
  for (Snapshot& snapshot : motion) snapshot.t = length - snapshot.t;
  for (std::vector<double>& column : run.table.columns) std::ranges::reverse(column);
  for (std::int64_t& row : run.gained) row = run.table.rows - 1 - row;
}

/// As in `A sweep of 15 runs until t = 2, over m from 1 to 3, l from 0.5 to 2`.
std::string sweep_summary(const SweepTable& table, std::optional<double> until) {
  std::vector<std::string> ranges;
  for (std::size_t i = 0; i < table.names.size() && table.names[i].starts_with(varied_prefix); ++i) {
    const auto [low, high] = std::ranges::minmax(table.columns[i]);
    const std::string name = table.names[i].substr(varied_prefix.size());
    ranges.push_back(low == high ? fmt::format("{} at {:g}", name, low)
                                 : fmt::format("{} from {:g} to {:g}", name, low, high));
  }
  return fmt::format("A sweep of {} run{}{} over {}", table.status.size(), table.status.size() == 1 ? "" : "s",
                     until ? fmt::format(" until t = {:g},", *until) : "", fmt::join(ranges, ", "));
}

}  // namespace

report::PageData recorded_run(Model& model, Model::Data& data, simulation::Simulator& simulator,
                              const SimulateOptions& options, RunPage& result) {
  Recording recording(simulator, options);
  try {
    result.summary = run_simulator(
        data, simulator, options, {std::bind_front(&Recording::row, &recording), [&] { return recording.take_back(); }},
        !options.every);
  } catch (const Error& error) {
    if (recording.rows.count() == 0) throw;
    result.failure = error;
  }
  recording.finish();

  std::string summary =
      fmt::format("Simulated to t = {:.6g}", std::copysign(recording.snapshots.back().t, options.until) + 0.0);
  if (options.equilibrium) summary += " from the equilibrium";
  if (options.tolerance) summary += fmt::format(" at a tolerance of {:g}", *options.tolerance);
  if (result.summary.error)
    summary += fmt::format(", with an estimated error of {:.1g} of each column's range", *result.summary.error);
  if (result.summary.trusted_until) summary += fmt::format(" up to t = {:.6g}", *result.summary.trusted_until);
  if (!result.summary.stopped_by.empty())
    summary += fmt::format(", and stopped by an event ({})", fmt::join(result.summary.stopped_by, ", "));
  report::PageData page = bare_page(model, summary);
  if (result.failure) page.failure = result.failure->what();
  if (!result.summary.finished) page.notes.emplace_back("note: the run was stopped before its end");
  page.scene = std::move(recording.scene);
  report::PageRun run = run_of(recording, simulator, !result.summary.stopped_by.empty());
  if (options.until < 0) turn_forward(run, recording.snapshots);
  page.motions.push_back(std::move(recording.snapshots));
  page.run = std::move(run);
  return page;
}

RunPage simulation_page(Model& model, const SimulateOptions& options) {
  const Graph::Use use(model.data().graph);
  const SimulateOptions ended = with_end(options);
  simulation::Simulator simulator = simulator_for(model.data(), ended);
  RunPage result;
  report::PageData page = recorded_run(model, model.data(), simulator, ended, result);
  add_derivations(model, page);
  result.html = to_html(page);
  return result;
}

std::string derivation_page(Model& model, const DeriveOptions& options) {
  return to_html(page_basis(model, "Equations of motion", options));
}

std::string linearization_page(Model& model, const LinearizeOptions& options) {
  const Linearization linear = model.linearize(options);
  report::PageData page = page_basis(
      model, options.equilibrium ? "Linearized about the equilibrium" : "Linearized about the initial state");
  page.linear = linear;
  std::tie(page.scene, page.motions) = mode_motions(model.data(), options, linear.modes);
  return to_html(page);
}

std::string root_locus_page(Model& model, const RootLocus& locus) {
  report::PageData page = page_basis(model, "Eigenvalues along " + locus.parameter);
  page.locus = locus;
  return to_html(page);
}

std::string equilibrium_page(Model& model, const EquilibriumCurve& curve, const std::optional<Error>& failure) {
  const std::int64_t rows = std::ssize(curve.stability);
  if (rows == 0) throw Error("the curve has no row to show", "let it find one position at least");
  if (static_cast<double>(rows) * static_cast<double>(curve.names.size()) > most_sweep_numbers)
    throw Error("the curve is past the limit of 4,000,000 numbers in a page",
                "write it as CSV, or give a smaller count");
  const std::vector<double>& values = curve.columns[0];
  report::PageData page =
      page_basis(model, fmt::format("Equilibria along {} from {:g} to {:g}",
                                    curve.names[0].substr(varied_prefix.size()), values.front(), values.back()));
  if (failure) page.failure = failure->what();
  page.curve = curve;
  return to_html(page);
}

void check_sweep_page(std::int64_t runs, std::size_t columns) {
  if (static_cast<double>(runs) * static_cast<double>(columns) <= most_sweep_numbers) return;
  throw Error(fmt::format("{} runs of {} columns are past the limit of 4,000,000 numbers in a page", runs, columns),
              "write the sweep as CSV, or make fewer runs");
}

std::string sweep_page(Model& model, const SweepTable& table, std::optional<double> until, double after) {
  if (table.status.empty()) throw Error("the sweep has no row to show", "let it make one run at least");
  check_sweep_page(std::ssize(table.status), table.names.size());
  std::string summary = sweep_summary(table, until);
  if (after != 0) summary += fmt::format(", whose extremes and means count from t = {:g}", after);
  report::PageData page = page_basis(model, summary);
  if (!table.summary.finished) page.notes.emplace_back("note: the sweep was stopped before its end");
  page.sweep = {table.names, table.columns, std::ssize(table.status), table.status};
  return to_html(page);
}

}  // namespace appell
