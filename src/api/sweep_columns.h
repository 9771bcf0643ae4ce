// The columns of a sweep. A const may size the model, so they are those that any of its runs has.
#pragma once

#include "api/sweep_plan.h"
#include "sweep/job.h"

namespace appell {

class SweepColumns {
 public:
  /// Throws if no run's model can be read, or if the options name a column that there is not.
  SweepColumns(const Model::Data& data, const SweepPlan& plan, const SweepOptions& options,
               const std::function<bool()>& proceed);

  /// Without those of what varies.
  std::vector<std::string> names;
  /// The same, with each name of the model set apart that would pass for one of the sweep's own.
  [[nodiscard]] std::vector<std::string> headings() const;

  /// What one model has of them.
  struct Layout {
    std::vector<sweep::Extreme> extremes;
    std::vector<sweep::Mean> means;
    std::vector<int> places;  ///< for each value of a job's row
  };
  [[nodiscard]] Layout layout(mechanics::System& system) const;

 private:
  void merge(const std::vector<std::string>& more);
  void add_measures(const std::string& kind, const std::vector<std::string>& wanted);

  int readings_ = 0;
};

}  // namespace appell
