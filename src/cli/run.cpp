#include "cli/run.h"

#include <fmt/core.h>

#include <filesystem>

#include "cli/collection.h"
#include "cli/row_stream.h"

namespace appell::cli {
namespace {

/// A mesh's rows are slow to write, and one step may have many: so they do not wait for the run to ask.
struct Interrupted {};

class Recorder {
 public:
  Recorder(const Arguments& arguments, Output& output)
      : output_(output),
        stream_(output),
        json_(arguments.format == "json"),
        csv_(arguments.format == "csv"),
        until_(arguments.simulate.until) {
    if (arguments.format == "pvd") collection_.emplace(arguments.output);
    if (arguments.events_file.empty()) return;
    if (!arguments.output.empty() &&
        std::filesystem::weakly_canonical(std::filesystem::absolute(arguments.events_file)) ==
            std::filesystem::weakly_canonical(std::filesystem::absolute(arguments.output)))
      throw Error("--events and -o name one file", "give each its own");
    events_.emplace(arguments.events_file);
  }

  RowSink rows_sink() {
    RowSink sink{[this](const std::vector<std::string>& names) { header(names); },
                 [this](std::span<const double> values) { row(values); }};
    if (events_) sink.change = [this](const Change& change) { table_.changes.push_back(change); };
    return sink;
  }

  SceneSink scenes() {
    if (!collection_) return {};
    return {[this](const Scene& scene) { collection_->start(scene); },
            [this](const Snapshot& snapshot) {
              if (!proceed(snapshot.t)) throw Interrupted{};
              collection_->add(snapshot);
            }};
  }

  void header(const std::vector<std::string>& names) {
    table_.names = names;
    table_.columns.resize(names.size());
    if (csv_) stream_.add(csv_header(names));
  }

  void row(std::span<const double> values) {
    ++rows_;
    last_row_ = values[0];
    for (std::size_t i = 0; json_ && i < values.size(); ++i) table_.columns[i].push_back(values[i]);
    if (csv_) stream_.add(csv_row(values));
  }

  bool proceed(double t) {
    reached_ = t;
    return stream_.progress(t / until_);
  }

  void finish() {
    stage(true);
    output_.commit();
    if (collection_) collection_->finish();
    if (events_) events_->write_whole(to_csv(table_.changes));
  }

  /// Returns the exit status.
  int stop() { return tell_stopped(fmt::format(" at t = {:.6g}", reached_), rows(), keep()); }
  void fail() { tell_failed(rows(), keep()); }

  void tell_stops(const std::vector<std::string>& events) const {
    for (const std::string& event : events) {
      const bool named = !event.starts_with("line ");
      fmt::print(stderr, "note: {} stopped the run at t = {:.9g}\n",
                 named ? "event '" + event + "'" : "the event on " + event, last_row_);
    }
  }

 private:
  void stage(bool is_whole) {
    stream_.flush();
    if (json_ && (rows_ > 0 || is_whole)) output_.stage(to_json(table_));
  }

  std::optional<std::string> keep() {
    stage(false);
    if (events_ && !table_.changes.empty()) {
      events_->stage(to_csv(table_.changes));
      keep_unfinished(*events_, true);
    }
    if (!collection_) return keep_unfinished(output_, rows_ > 0);
    if (output_.replaces_content()) return collection_->finish_beside();
    collection_->finish();
    return std::nullopt;
  }

  [[nodiscard]] std::string rows() const { return fmt::format("the {} rows", rows_); }

  Output& output_;
  RowStream stream_;
  std::optional<Collection> collection_;
  std::optional<Output> events_;
  bool json_, csv_;
  double until_, reached_ = 0, last_row_ = 0;
  long rows_ = 0;
  Trajectory table_;
};

}  // namespace

int run_simulation(Model& model, const Arguments& arguments, Output& output) {
  Recorder recorder(arguments, output);
  SimulateOptions options = arguments.simulate;
  options.proceed = [&](double t) { return recorder.proceed(t); };
  RunSummary summary;
  try {
    summary = model.simulate(options, recorder.rows_sink(), recorder.scenes());
  } catch (const Interrupted&) {
    summary.finished = false;
  } catch (const system::WriteError&) {
    throw;
  } catch (const std::exception&) {
    recorder.fail();
    throw;
  }
  if (!summary.finished) return recorder.stop();
  recorder.finish();
  recorder.tell_stops(summary.stopped_by);
  return 0;
}

}  // namespace appell::cli
