// Finds the first switch within a step. Ranges of the gaps over the dense output rule out the stretches that have none,
// so a pulse is found however short it is beside the step.
#pragma once

#include "simulation/ranges.h"

namespace appell::simulation {

class SwitchFinder {
 public:
  /// The workspace must have all its branches.
  explicit SwitchFinder(Workspace& workspace);
  void attach(Workspace& workspace) {
    workspace_ = &workspace;
    ranges_.attach(workspace);
  }

  struct Found {
    double t;  ///< the first time on the new branch
    int branch;
  };
  std::optional<Found> first(const DenseOutput& dense, double end);

 private:
  /// The stretches of a cubic table join smoothly, so samples find its switches well enough, and far sooner.
  [[nodiscard]] bool is_smooth(int branch) const;
  std::optional<Found> first_smooth(double end);
  const double* gaps_at(double t);
  /// Whether a range of its gap possibly, or surely, leaves the branch that is held.
  [[nodiscard]] bool leaves(int branch, tape::Interval gap, bool surely) const;
  tape::Interval range_of(int branch, double from, double to);
  std::optional<double> search(int branch, double from, double to);

  Workspace* workspace_;
  const DenseOutput* dense_ = nullptr;
  StepRanges ranges_;
  tape::Tape screen_;            // all gaps, with 0 for those of cubic tables
  std::vector<tape::Tape> own_;  // each gap alone; none for one that only the screen has
  std::vector<int> suspects_;
  Vector point_;
  int budget_ = 0;
};

}  // namespace appell::simulation
