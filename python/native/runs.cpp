#include "bindings.h"
#include "report/layout.h"

namespace appell::python {
namespace {

/// The last of what it gives is the error that ended a run after its first row, or None.
nb::tuple simulate(Session& session, const Running& running, bool with_changes) {
  const auto [run, failure] = session.run([=](Model& model, const Stop& stop) {
    std::pair<Trajectory, std::optional<Error>> result;
    Trajectory& table = result.first;
    const auto header = [&](const Names& names) { table = {names, Numbers(names.size()), {}}; };
    const auto add = [&](std::span<const double> row) {
      for (std::size_t i = 0; i < row.size(); ++i) table.columns[i].push_back(row[i]);
    };
    SimulateOptions options = simulate_options_of(running);
    options.proceed = [&](double) { return !stop; };
    RowSink sink{header, add};
    if (with_changes) sink.change = [&](const Change& change) { table.changes.push_back(change); };
    try {
      table.summary = model.simulate(options, sink);
    } catch (const Error& error) {
      if (table.columns.empty() || table.columns[0].empty()) throw;
      result.second = error;
    }
    return result;
  });
  const RunSummary& summary = run.summary;
  nb::list changes;
  for (const auto& [t, name, what] : run.changes) changes.append(nb::make_tuple(t, name, what));
  return nb::make_tuple(run.names, to_array(run.columns), changes, summary.steps, summary.rejected_steps,
                        summary.implicit_steps, summary.switches, summary.bounces, summary.stopped_by,
                        summary.tolerance, summary.error, summary.trusted_until,
                        failure ? to_exception(*failure) : nb::none());
}

std::vector<double> read_times(Session& session, const nb::bytes& path) {
  return session.run([path = from_bytes(path)](Model& model, const Stop&) { return model.read_times(path); });
}

/// The names, the columns, those of them that are results, the verdicts, and the error that ended the curve or None.
nb::tuple equilibrium_curve(Session& session, const Span& span, const Names& unknowns, const std::string& require) {
  const auto [curve, failure] = session.run([=](Model& model, const Stop& stop) {
    return curve_so_far(model, range_of(span), {unknowns, require}, stop);
  });
  return nb::make_tuple(curve.names, to_array(curve.columns), curve.results, report::words_for(curve.stability),
                        failure ? to_exception(*failure) : nb::none());
}

/// `request` is an `appell._sweep.Request`.
SweepOptions sweep_options(nb::handle request) {
  SweepOptions options;
  options.until = nb::cast<double>(request.attr("until"));
  for (const Span& span : nb::cast<std::vector<Span>>(request.attr("ranges"))) options.vary.push_back(range_of(span));
  options.listed = {nb::cast<Names>(request.attr("names")), to_rows(request.attr("runs"))};
  options.runs_file = from_bytes(nb::cast<nb::bytes>(request.attr("runs_file")));
  options.max = nb::cast<Names>(request.attr("max"));
  options.min = nb::cast<Names>(request.attr("min"));
  options.mean = nb::cast<Names>(request.attr("mean"));
  options.rms = nb::cast<Names>(request.attr("rms"));
  options.after = nb::cast<double>(request.attr("after"));
  options.equilibrium = nb::cast<bool>(request.attr("equilibrium"));
  options.tolerance = nb::cast<std::optional<double>>(request.attr("tol"));
  options.numeric = numeric_of(nb::cast<Numeric>(request.attr("numeric")));
  options.threads = nb::cast<int>(request.attr("threads"));
  options.step = nb::cast<std::optional<double>>(request.attr("step"));
  return options;
}

nb::tuple sweep(Session& session, nb::handle request, std::int64_t first, std::optional<std::int64_t> count) {
  const SweepTable table = session.run([=, given = sweep_options(request)](Model& model, const Stop& stop) {
    SweepOptions options = given;
    options.first = first;
    options.count = count;
    options.proceed = [&](std::int64_t, std::int64_t) { return !stop; };
    return model.sweep(options);
  });
  return nb::make_tuple(table.names, to_array(table.columns), to_bytes(table.status), table.summary.on_lanes);
}

/// The number of runs and the names of the columns. It makes no run, but checks the request.
std::tuple<std::int64_t, Names> sweep_size(Session& session, nb::handle request) {
  return session.run([given = sweep_options(request)](Model& model, const Stop& stop) {
    std::optional<std::int64_t> total;
    Names names;
    SweepOptions options = given;
    options.proceed = [&](std::int64_t, std::int64_t) { return !total && !stop; };
    model.sweep(options,
                {[&](const Names& header) { names = header; }, [](std::span<const double>, const std::string&) {},
                 [&](std::int64_t runs, std::size_t) { total = runs; }});
    return std::tuple(total.value_or(0), names);
  });
}

std::string csv_rows(nb::handle rows, const Names& status) {
  std::string text;
  std::size_t i = 0;
  for (const std::vector<double>& row : to_rows(rows))
    text += status.empty() ? csv_row(row) : csv_row(row, status.at(i++));
  return text;
}

}  // namespace

std::pair<EquilibriumCurve, std::optional<Error>> curve_so_far(Model& model, const Range& range, const Goal& goal,
                                                               const Stop& stop) {
  std::pair<EquilibriumCurve, std::optional<Error>> result;
  try {
    model.equilibrium_curve(range, goal, result.first, [&](std::int64_t) { return !stop; });
  } catch (const Error& error) {
    if (result.first.stability.empty()) throw;
    result.second = error;
  }
  return result;
}

void bind_runs(nb::module_& module, nb::class_<Session>& session) {
  using namespace nb::literals;
  session.def("simulate", &simulate);
  session.def("read_times", &read_times);
  session.def("equilibrium_curve", &equilibrium_curve);
  session.def("sweep", &sweep, "request"_a, "first"_a, "count"_a.none());
  session.def("sweep_size", &sweep_size);
  module.def("csv_header", &csv_header);
  module.def("csv_rows", &csv_rows);
}

}  // namespace appell::python
