// `sweep`: starts the threads, and hands their rows on in order.
#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "api/sweep_workers.h"
#include "report/folders.h"

namespace appell {
namespace {

using algebra::isize;
using sweep::Job;

constexpr int max_threads = 1024, max_notes = 10;

/// How many runs each thread may get ahead of the reader.
constexpr int window_of_a_thread = 2048;

/// Those that this process may use.
int cores() {
#ifdef __linux__
  if (cpu_set_t allowed{}; sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

std::int64_t count_of(const SweepOptions& options, std::int64_t total) {
  if (options.first < 0 || options.first > total || options.count.value_or(0) < 0) {
    throw Error(fmt::format("the part asked for is not among the sweep's {} runs", total),
                "number the runs from 0, and give a count of 0 or more");
  }
  return std::min(options.count.value_or(total), total - options.first);
}

void check_after(const SweepOptions& options) {
  if (!std::isfinite(options.after) || (options.until < 0 ? options.after > 0 : options.after < 0)) {
    throw Error(fmt::format("--after is {:g}, and the runs go from 0 to {:g}", options.after, options.until),
                "give a time between the two");
  }
  if (options.after != 0 && options.max.empty() && options.min.empty() && options.mean.empty() && options.rms.empty())
    throw Error("--after has nothing to act on", "add --max, --min, --mean or --rms");
}

/// Gives each note once, and only the first few: each run may have its own.
class Notes {
 public:
  explicit Notes(const text::Notify& notify) : notify_(notify) {}

  void tell(const std::string& note) {
    if (isize(said_) > max_notes || !said_.insert(note).second) return;
    notify_(isize(said_) > max_notes ? "note: further notes of single runs are left out" : note);
  }

 private:
  const text::Notify& notify_;
  std::set<std::string> said_;
};

}  // namespace

SweepSummary Model::sweep(const SweepOptions& options, const SweepSink& sink) {
  validate(SimulateOptions{.until = options.until, .tolerance = options.tolerance, .step = options.step});
  compilation_of(options.numeric, [](const std::string&) {});  // each thread gives its note
  method_of(options.numeric);
  check_after(options);
  if (options.threads < 0 || options.threads > max_threads)
    throw Error(fmt::format("--threads is {}", options.threads), "give 1 to 1024, or 0 for one on each core");
  const SweepPlan plan(*data_, options);
  const std::int64_t count = count_of(options, plan.total);
  bool goes_on = true;
  const auto proceeds = [&](std::int64_t done) {
    return goes_on = goes_on && (!options.proceed || options.proceed(done, count));
  };
  const SweepColumns columns(*data_, plan, options, [&] { return proceeds(0); });
  std::vector<std::string> names = plan.names;
  for (std::string& name : names) name.insert(0, "set.");
  algebra::append(names, columns.headings());
  if (sink.size) sink.size(count, names.size());
  std::vector<std::string> paths = data_files();
  paths.push_back(data_->name);
  // A page takes these notes, and knows nothing of the file of runs.
  for (std::string& note : data_->notes) note = report::without_folders(note, {options.runs_file});

  const int threads = static_cast<int>(std::min<std::int64_t>(options.threads > 0 ? options.threads : cores(), count));
  sweep::Queue queue(options.first, count, window_of_a_thread * std::max(threads, 1));
  const SweepWork work{*data_, options, plan, columns, queue, count / std::max(threads, 1)};
  if (!goes_on) queue.stop();
  WorkerThreads workers(work, threads);
  SweepSummary summary;
  Notes notes(data_->notify);
  const std::string ok = "ok";
  // The header waits for the first row, so that a model that cannot be compiled fails before anything is written.
  for (bool last = false; summary.runs < count && !last;) {
    last = !proceeds(queue.done());
    if (last) queue.stop();
    workers.help();
    for (const Job& job : queue.read()) {
      if (summary.runs++ == 0) sink.header(names);
      for (const std::string& note : job.notes) notes.tell(note);
      summary.failed += job.failure.empty() ? 0 : 1;
      summary.on_lanes += job.on_lanes ? 1 : 0;
      const std::string& status = job.failure.empty() ? job.remark : job.failure;
      sink.row(job.row, status.empty() ? ok : report::without_folders(status, paths));
    }
  }
  if (summary.runs == 0) sink.header(names);
  summary.finished = summary.runs == count;
  return summary;
}

SweepTable Model::sweep(const SweepOptions& options) {
  SweepTable result;
  const auto header = [&](const std::vector<std::string>& names) {
    result.names = names;
    result.columns.resize(names.size());
  };
  const auto add = [&](std::span<const double> row, const std::string& status) {
    for (std::size_t i = 0; i < row.size(); ++i) result.columns[i].push_back(row[i]);
    result.status.push_back(status);
  };
  result.summary = sweep(options, {header, add});
  return result;
}

const std::vector<double>& SweepTable::operator[](const std::string& name) const {
  return column_named(names, columns, name);
}

}  // namespace appell
