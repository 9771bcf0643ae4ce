#include "cli/sweep.h"

#include <fmt/core.h>

#include "appell/page.h"
#include "cli/pages.h"
#include "cli/row_stream.h"

namespace appell::cli {
namespace {

/// CSV goes out as it comes. JSON and a page are by columns, so their rows wait in memory.
class SweepRecorder {
 public:
  SweepRecorder(Model& model, std::string format, Output& output)
      : model_(model), format_(std::move(format)), output_(output), stream_(output) {}

  SweepSink sink() {
    return {[this](const std::vector<std::string>& names) { header(names); },
            [this](std::span<const double> values, const std::string& status) { row(values, status); },
            format_ == "html" ? &check_sweep_page : nullptr};
  }

  bool proceed(std::int64_t done, std::int64_t total) {
    return stream_.progress(static_cast<double>(done) / static_cast<double>(total));
  }

  void stage(bool finished, const SweepOptions& options) {
    stream_.flush();
    table_.summary.finished = finished;
    if (format_ == "json" && !table_.names.empty()) output_.stage(to_json(table_));
    if (format_ == "html" && has_rows()) output_.stage(sweep_page(model_, table_, options.until, options.after));
  }

  [[nodiscard]] bool has_rows() const { return rows_ > 0; }
  [[nodiscard]] std::string rows() const { return fmt::format("the {} rows", rows_); }

 private:
  void header(std::vector<std::string> names) {
    table_.names = names;
    table_.columns.resize(names.size());
    names.emplace_back("status");
    if (format_ == "csv") stream_.add(csv_header(names));
  }

  void row(std::span<const double> values, const std::string& status) {
    ++rows_;
    if (format_ == "csv") return stream_.add(csv_row(values, status));
    for (std::size_t i = 0; i < values.size(); ++i) table_.columns[i].push_back(values[i]);
    table_.status.push_back(status);
  }

  Model& model_;
  std::string format_;
  Output& output_;
  RowStream stream_;
  SweepTable table_;
  std::int64_t rows_ = 0;
};

}  // namespace

int run_sweep(Model& model, const Arguments& arguments, Output& output, const ClusterSweep& on_cluster) {
  SweepOptions options = arguments.sweep;
  SweepRecorder recorder(model, arguments.format, output);
  options.proceed = [&](std::int64_t done, std::int64_t total) { return recorder.proceed(done, total); };
  SweepSummary summary;
  try {
    summary =
        arguments.scheduler ? on_cluster(arguments, options, recorder.sink()) : model.sweep(options, recorder.sink());
  } catch (const system::WriteError&) {
    throw;
  } catch (const std::exception&) {
    recorder.stage(false, options);
    tell_failed(recorder.rows(), keep_unfinished(output, recorder.has_rows()));
    throw;
  }
  recorder.stage(summary.finished, options);
  if (summary.failed > 0)
    fmt::print(stderr, "warning: {} of {} runs failed; the column 'status' says why\n", summary.failed, summary.runs);
  if (!summary.finished) return tell_stopped("", recorder.rows(), keep_unfinished(output, recorder.has_rows()));
  output.commit();
  if (arguments.open) open_in_browser(arguments.output);
  return 0;
}

}  // namespace appell::cli
