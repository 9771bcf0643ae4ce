#include "api/sweep_workers.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <future>

#include "algebra/caches.h"
#include "algebra/quadrature.h"
#include "analysis/equilibrium.h"
#include "mechanics/structure_guard.h"
#include "runtime/servos.h"
#include "simulation/accuracy.h"
#include "sweep/lane_runner.h"

namespace appell {
namespace {

using Settings = std::vector<std::string>;
using algebra::Graph;
using sweep::Job;

/// So many variants are kept, for consts that come round again.
constexpr std::size_t kept_variants = 16;

/// The model with one value for each const, compiled. It never runs itself, so any thread may copy it.
struct Variant {
  /// Unless it `keeps_symbols`, the settings give all that is varied.
  Variant(const SweepWork& work, const Settings& settings, bool keeps_symbols) {
    try {
      compile(work, settings, keeps_symbols ? work.plan.parameters : Settings());
    } catch (const Error& error) {
      if (settings.empty()) throw;
      failure = sweep::status_of(error);
    }
  }

  std::unique_ptr<Model::Data> data;
  std::optional<mechanics::StructureGuard> guard;
  SweepColumns::Layout layout;
  std::unique_ptr<sweep::ScalarRunner> scalar;
  std::unique_ptr<sweep::LaneRunner> lanes;
  std::vector<std::string> notes;
  std::string failure;

 private:
  void compile(const SweepWork& work, const Settings& settings, const std::vector<std::string>& varied) {
    const SweepOptions& options = work.options;
    data = work.data.variant(settings, varied);
    data->notify = [this](const std::string& note) { notes.push_back(note); };
    const Graph::Use use(data->graph);
    layout = work.columns.layout(data->numeric());
    const runtime::Compilation compilation = compilation_of(options.numeric, data->notify);
    sweep::Request request{std::abs(options.until),
                           options.step ? simulation::fixed_step_tolerance : options.tolerance,
                           layout.extremes,
                           [&queue = work.queue] { return !queue.is_stopped(); },
                           options.until < 0 ? -1.0 : 1.0,
                           layout.means,
                           std::abs(options.after)};
    request.step = options.step.value_or(0);
    if (options.equilibrium) {
      request.make_starter = [compilation](mechanics::System& system, const text::Notify& notify) {
        return analysis::start_from_equilibrium(system, compilation, notify);
      };
    }
    runtime::settle_servos(data->numeric());
    mechanics::StructureGuard& structure = guard.emplace(data->numeric());
    std::vector<numerics::Vector> references =
        varied.empty() ? std::vector<numerics::Vector>(1) : work.plan.references();
    std::erase_if(references, [&](const numerics::Vector& values) { return !structure.holds(values); });
    scalar = std::make_unique<sweep::ScalarRunner>(data->numeric(), method_of(options.numeric), compilation, request,
                                                   references, data->notify);
    if (!varied.empty()) lanes = sweep::LaneRunner::build(*scalar, compilation.machine_code);
  }
};

/// One thread's workspace for a variant. Assembling a start and wording an error read the model's formulas and may add
/// to them, so it has a copy of their graph too.
class Runner {
 public:
  Runner(const SweepWork& work, std::shared_ptr<const Variant> variant)
      : work_(work), variant_(std::move(variant)), guard_(variant_->guard) {
    if (variant_->data) graph_ = variant_->data->graph;
    if (!variant_->failure.empty()) return;
    const Graph::Use use(graph_);
    sweep::ScalarRunner& scalar =
        scalar_.emplace(*variant_->scalar, system_.emplace(variant_->scalar->compiled.system));
    if (variant_->lanes) lanes_.emplace(*variant_->lanes).attach(scalar);
  }

  [[nodiscard]] bool serves(const Variant& variant) const { return &variant == variant_.get(); }

  /// Until there is no run to take.
  void run(const std::function<std::optional<Job>()>& take_any) {
    const auto take = [&] {
      std::optional<Job> job = take_any();
      for (; job && guard_ && !guard_->holds(job->parameters); job = take_any()) run_on_its_own(job->index);
      return job;
    };
    const sweep::Feed feed{take, [this](Job&& job) { give(std::move(job)); }};
    const Graph::Use use(graph_);
    if (lanes_) return lanes_->work(feed, work_.share);
    while (std::optional<Job> job = take()) {
      job->failure = variant_->failure;
      if (!scalar_ || scalar_->run(*job)) give(std::move(*job));
    }
  }

 private:
  /// For a run whose values change the model's structure.
  void run_on_its_own(std::int64_t index) {
    std::optional<Job> job = Job{index, {}};
    Runner(work_, std::make_shared<const Variant>(work_, work_.plan.all_settings(index), false)).run([&] {
      return std::exchange(job, std::nullopt);
    });
  }

  /// Lays the job's row out as the sweep's.
  void give(Job&& job) {
    if (work_.queue.is_stopped()) return;  // an integral may have been broken off
    numerics::Vector row = work_.plan.values(job.index);
    const std::size_t first = row.size();
    row.resize(first + work_.columns.names.size(), NAN);
    for (std::size_t i = 0; job.failure.empty() && i < job.row.size(); ++i)
      row[first + variant_->layout.places[i]] = job.row[i];
    job.row = std::move(row);
    job.notes.insert(job.notes.begin(), variant_->notes.begin(), variant_->notes.end());
    work_.queue.give(std::move(job));
  }

  const SweepWork& work_;
  std::shared_ptr<const Variant> variant_;
  Graph graph_;
  std::optional<mechanics::StructureGuard> guard_;
  std::optional<mechanics::System> system_;
  std::optional<sweep::ScalarRunner> scalar_;
  std::optional<sweep::LaneRunner> lanes_;
};

}  // namespace

/// The first thread that needs a variant compiles it, and the others wait for that.
class Variants {
 public:
  explicit Variants(const SweepWork& work) : work_(work) {}

  void serve(std::int64_t most_runs = std::numeric_limits<std::int64_t>::max()) {
    const auto take = [&](bool waits) {
      const std::optional<std::int64_t> index = most_runs > 0 ? work_.queue.take(waits) : std::nullopt;
      most_runs -= index ? 1 : 0;
      return index;
    };
    const algebra::QuadratureWatch watch([&] { return !work_.queue.is_stopped(); });
    std::optional<Runner> runner;
    std::optional<std::int64_t> next;
    while (next || (next = take(true))) {
      if (work_.queue.is_stopped()) return;
      const Settings settings = work_.plan.settings(*next);
      const std::shared_ptr<const Variant> variant = find(settings).get();
      if (!runner || !runner->serves(*variant)) runner.emplace(work_, variant);
      runner->run([&]() -> std::optional<Job> {
        if (!next) next = take(false);
        if (!next || work_.plan.settings(*next) != settings) return std::nullopt;
        Job job{*next, work_.plan.parameter_values(*next)};
        next.reset();
        return job;
      });
    }
  }

 private:
  struct Entry {
    Settings settings;
    std::shared_future<std::shared_ptr<const Variant>> variant;
  };

  std::shared_future<std::shared_ptr<const Variant>> find(const Settings& settings) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = std::ranges::find(entries_, settings, &Entry::settings); known != entries_.end())
      return known->variant;
    if (entries_.size() == kept_variants) entries_.pop_front();
    const auto compile = [this, settings] { return std::make_shared<const Variant>(work_, settings, true); };
    entries_.push_back({settings, std::async(std::launch::deferred, compile)});
    return entries_.back().variant;
  }

  const SweepWork& work_;
  std::mutex mutex_;
  std::deque<Entry> entries_;
};

WorkerThreads::WorkerThreads(const SweepWork& work, int count)
    : queue_(work.queue), variants_(std::make_unique<Variants>(work)) {
  const auto body = [this] {
    try {
      variants_->serve();
    } catch (...) {
      queue_.stop(std::current_exception());
    }
    algebra::free_thread_caches();
  };
  try {
    while (std::ssize(threads_) < count) threads_.emplace_back(body);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer give the same result
  }
}

void WorkerThreads::help() {
  if (threads_.empty()) variants_->serve(sweep::Queue::batch);
}

WorkerThreads::~WorkerThreads() {
  queue_.stop();
  for (std::thread& thread : threads_) thread.join();
}

}  // namespace appell
