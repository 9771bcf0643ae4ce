// Which runs a sweep has, by number, and the values of each.
#pragma once

#include "api/data.h"

namespace appell {

class SweepPlan {
 public:
  /// Throws if the options describe no runs. It reads their file.
  SweepPlan(Model::Data& data, const SweepOptions& options);
  SweepPlan(const SweepPlan&) = delete;
  SweepPlan& operator=(const SweepPlan&) = delete;
  ~SweepPlan() = default;

  std::vector<std::string> names;  ///< the listed ones, then those of the grid
  /// Those that stay symbols. The others are consts, for each value of which the model is read again.
  std::vector<std::string> parameters;
  std::int64_t total = 1;

  [[nodiscard]] numerics::Vector values(std::int64_t run) const;
  [[nodiscard]] numerics::Vector parameter_values(std::int64_t run) const;
  /// The run's consts, as `set` takes them.
  [[nodiscard]] std::vector<std::string> settings(std::int64_t run) const;
  /// The same for all that the run varies.
  [[nodiscard]] std::vector<std::string> all_settings(std::int64_t run) const;
  /// Calls `visit` with each of the different settings, until it returns false.
  void each_setting(const std::function<bool(const std::vector<std::string>&)>& visit) const;
  /// The parameters of a few runs from all over the sweep.
  [[nodiscard]] std::vector<numerics::Vector> references() const;

 private:
  void take_list(const RunList& list);
  void read_list(const std::string& path, Model::Data& data);

  std::vector<Range> ranges_;
  std::vector<numerics::Vector> listed_;  // by columns
  std::vector<bool> is_const_;
  std::int64_t grid_ = 1;
};

}  // namespace appell
