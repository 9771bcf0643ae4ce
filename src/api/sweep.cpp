// `sweep`: each thread compiles the model for itself, since a graph serves one thread.
#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <system_error>
#include <thread>

#include "algebra/caches.h"
#include "algebra/quadrature.h"
#include "api/sweep_columns.h"
#include "mechanics/structure_guard.h"
#include "report/folders.h"
#include "runtime/servos.h"
#include "sweep/lane_runner.h"
#include "sweep/queue.h"

namespace appell {
namespace {

using algebra::Graph;
using algebra::isize;
using sweep::Job;

constexpr int max_threads = 1024, max_notes = 10;

/// What the threads share. They only read it, but for the queue.
struct Work {
  const Model::Data& data;
  const SweepOptions& options;
  const SweepPlan& plan;
  const SweepColumns& columns;
  sweep::Queue& queue;
  std::int64_t share;  ///< of the runs, for one thread
};

/// The model with one value for each const, compiled.
class Variant {
 public:
  /// Unless it `keeps_symbols`, the settings give all that is varied.
  Variant(const Work& work, std::vector<std::string> consts, bool keeps_symbols = true)
      : settings(std::move(consts)),
        work_(work),
        varied_(keeps_symbols ? work.plan.parameters : std::vector<std::string>{}) {
    try {
      compile();
    } catch (const Error& error) {
      if (settings.empty()) throw;
      failure_ = sweep::status_of(error);
    }
  }

  const std::vector<std::string> settings;

  /// Until there is no run to take.
  void run(const std::function<std::optional<Job>()>& take_any) {
    const auto take = [&] {
      std::optional<Job> job = take_any();
      for (; job && guard_ && !guard_->holds(job->parameters); job = take_any()) run_on_its_own(job->index);
      return job;
    };
    const sweep::Feed feed{take, [this](Job&& job) { give(std::move(job)); }};
    std::optional<Graph::Use> use;
    if (data_) use.emplace(data_->graph);
    if (lanes_) return lanes_->work(feed, work_.share);
    while (std::optional<Job> job = take()) {
      job->failure = failure_;
      if (!scalar_ || !failure_.empty() || scalar_->run(*job)) give(std::move(*job));
    }
  }

 private:
  /// For a run whose values change the model's structure.
  void run_on_its_own(std::int64_t index) {
    std::optional<Job> job = Job{index, {}};
    Variant(work_, work_.plan.all_settings(index), false).run([&] { return std::exchange(job, std::nullopt); });
  }

  void compile() {
    const SweepOptions& options = work_.options;
    data_ = work_.data.variant(settings, varied_);
    data_->notify = [this](const std::string& note) { notes_.push_back(note); };
    const Graph::Use use(data_->graph);
    layout_ = work_.columns.layout(data_->numeric());
    const runtime::Compilation compilation = compilation_of(options.numeric, data_->notify);
    const sweep::Request request{std::abs(options.until), options.tolerance, layout_.extremes,
                                 [&queue = work_.queue] { return !queue.is_stopped(); },
                                 options.until < 0 ? -1.0 : 1.0};
    runtime::settle_servos(data_->numeric());
    guard_.emplace(data_->numeric());
    std::vector<numerics::Vector> references =
        varied_.empty() ? std::vector<numerics::Vector>(1) : work_.plan.references();
    std::erase_if(references, [&](const numerics::Vector& values) { return !guard_->holds(values); });
    scalar_ = std::make_unique<sweep::ScalarRunner>(data_->numeric(), method_of(options.numeric), compilation, request,
                                                    references, data_->notify);
    if (!varied_.empty()) lanes_ = sweep::LaneRunner::build(*scalar_, compilation.machine_code);
  }

  /// Lays the job's row out as the sweep's.
  void give(Job&& job) {
    if (work_.queue.is_stopped()) return;  // an integral may have been broken off
    numerics::Vector row = work_.plan.values(job.index);
    const std::size_t first = row.size();
    row.resize(first + work_.columns.names.size(), NAN);
    algebra::append(job.row, job.extremes);
    for (int i = 0; job.failure.empty() && i < isize(job.row); ++i) row[first + layout_.places[i]] = job.row[i];
    job.row = std::move(row);
    job.notes.insert(job.notes.begin(), notes_.begin(), notes_.end());
    work_.queue.give(std::move(job));
  }

  const Work& work_;
  const std::vector<std::string> varied_;
  std::unique_ptr<Model::Data> data_;
  std::optional<mechanics::StructureGuard> guard_;
  SweepColumns::Layout layout_;
  std::unique_ptr<sweep::ScalarRunner> scalar_;
  std::unique_ptr<sweep::LaneRunner> lanes_;
  std::vector<std::string> notes_;
  std::string failure_;
};

void serve(const Work& work) {
  const algebra::QuadratureWatch watch([&] { return !work.queue.is_stopped(); });
  std::deque<Variant> variants;  // the latest few, for consts that come round again
  std::optional<std::int64_t> next;
  while (next || (next = work.queue.take(true))) {
    if (work.queue.is_stopped()) return;
    const std::vector<std::string> settings = work.plan.settings(*next);
    const auto known =
        std::find_if(variants.begin(), variants.end(), [&](const Variant& each) { return each.settings == settings; });
    Variant& variant = known == variants.end() ? variants.emplace_back(work, settings) : *known;
    variant.run([&]() -> std::optional<Job> {
      if (!next) next = work.queue.take(false);
      if (!next || work.plan.settings(*next) != settings) return std::nullopt;
      Job job{*next, work.plan.parameter_values(*next)};
      next.reset();
      return job;
    });
    if (variants.size() > 16) variants.pop_front();
  }
}

/// Threads that stop with their scope.
class WorkerThreads {
 public:
  WorkerThreads(const Work& work, int count) : queue_(work.queue) {
    const auto body = [&work] {
      try {
        serve(work);
      } catch (...) {
        work.queue.stop(std::current_exception());
      }
      algebra::free_thread_caches();
    };
    try {
      while (isize(threads_) < count) threads_.emplace_back(body);
    } catch (const std::system_error&) {
      if (threads_.empty()) throw;  // fewer give the same result
    }
  }
  WorkerThreads(const WorkerThreads&) = delete;
  WorkerThreads& operator=(const WorkerThreads&) = delete;
  ~WorkerThreads() {
    queue_.stop();
    for (std::thread& thread : threads_) thread.join();
  }

 private:
  sweep::Queue& queue_;
  std::vector<std::thread> threads_;
};

/// Those that this process may use.
int cores() {
#ifdef CPU_COUNT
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
  validate(SimulateOptions{options.until, std::nullopt, options.tolerance});
  compilation_of(options.numeric, [](const std::string&) {});  // each thread gives its note
  method_of(options.numeric);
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
  sweep::Queue queue(options.first, count, 2048 * std::max(threads, 1));
  const Work work{*data_, options, plan, columns, queue, count / std::max(threads, 1)};
  if (!goes_on) queue.stop();
  const WorkerThreads workers(work, threads);
  SweepSummary summary;
  Notes notes(data_->notify);
  const std::string ok = "ok";
  // The header waits for the first row, so that a model that cannot be compiled fails before anything is written.
  for (bool last = false; summary.runs < count && !last;) {
    last = !proceeds(queue.done());
    if (last) queue.stop();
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
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return columns[found - names.begin()];
  throw Error(fmt::format("there is no column '{}'", name),
              text::suggestion(name, names, "there are " + text::listed(names)));
}

}  // namespace appell
