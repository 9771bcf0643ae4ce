// The command line, for a sweep on a cluster, and its rules for writing files.
#include "cli/command.h"

#include <csignal>

#include "bindings.h"
#include "kept_files.h"

namespace appell::python {
namespace {

/// The fields of an `appell._sweep.Request`, in order.
nb::tuple request_of(const SweepOptions& options) {
  std::vector<Span> ranges;
  ranges.reserve(options.vary.size());
  for (const auto& [name, from, to, count] : options.vary) ranges.emplace_back(name, from, to, count);
  const auto& [method, backend] = options.numeric;
  const Numeric numeric{method, backend ? std::optional(backend == Backend::jit) : std::nullopt};
  return nb::make_tuple(options.until, ranges, Names(), to_array({}), to_bytes(options.runs_file), options.max,
                        options.min, options.mean, options.rms, options.after, options.equilibrium, options.tolerance,
                        numeric, options.threads, options.step);
}

/// Passes on what an `appell._cluster.Job` gives: its parts, and None while it waits for one.
SweepSummary follow(const nb::object& job, const SweepOptions& options, const SweepSink& sink) {
  const auto total = nb::cast<std::int64_t>(job.attr("runs"));
  const auto names = nb::cast<Names>(job.attr("names"));
  if (sink.size) sink.size(total, names.size());
  SweepSummary summary;
  std::vector<double> row(names.size());
  for (const nb::handle part : job) {
    if (!part.is_none()) {
      const Numbers columns = to_rows(part.attr("columns"));
      std::size_t run = 0;
      for (const std::string& status : nb::cast<Names>(part.attr("status"))) {
        if (summary.runs++ == 0) sink.header(names);
        for (std::size_t i = 0; i < row.size(); ++i) row[i] = columns.at(i).at(run);
        sink.row(row, status);
        summary.failed += status == "ok" ? 0 : 1;
        ++run;
      }
    }
    if (!options.proceed(summary.runs, total)) break;
  }
  summary.finished = summary.runs == total;
  return summary;
}

/// `start` makes a job of the scheduler's address, the fields of an `appell._source.Source`, and those of a request.
int command(const std::vector<nb::bytes>& words, const nb::callable& start) {
  cli::prepare_streams();
  const std::variant<cli::Arguments, int> parsed = cli::parse_arguments(from_bytes(words));
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  const auto files = std::make_shared<KeptFiles>(nb::dict());
  const auto on_cluster = [&](const cli::Arguments& given, const SweepOptions& options, const SweepSink& sink) {
    const nb::tuple source = nb::make_tuple(to_bytes(given.model), files->seal(), given.set, given.free_base);
    return follow(start(given.scheduler, source, request_of(options)), options, sink);
  };
  try {
    return cli::run_command(std::get<cli::Arguments>(parsed), on_cluster, reader_of(files));
  } catch (const system::WriteError& error) {
    if (error.code != std::errc::broken_pipe) throw;
    return 128 + SIGPIPE;  // the signal itself is ignored, for the sake of Dask's sockets
  }
}

/// `unnamed` are those of the paths that the user did not name.
void write_files(const std::vector<std::tuple<nb::bytes, nb::bytes>>& contents, const std::vector<nb::bytes>& inputs,
                 const std::vector<nb::bytes>& unnamed) {
  std::vector<ExportedFile> files;
  for (const auto& [path, content] : contents) {
    if (path.size() == 0) throw Error("the path to write to is empty", "name a file");
    files.push_back({from_bytes(path), from_bytes(content)});
    cli::spare_inputs(files.back().name, from_bytes(inputs));
  }
  for (const std::string& path : from_bytes(unnamed)) cli::spare_foreign(path);
  const nb::gil_scoped_release release;
  try {
    cli::write_together(files);
  } catch (const system::WriteError& error) {
    throw Error(error.cause(), error.cure());  // no computation has failed
  }
}

}  // namespace

void bind_command(nb::module_& module) {
  module.def("command", &command);
  module.def("write_files", &write_files);
}

}  // namespace appell::python
