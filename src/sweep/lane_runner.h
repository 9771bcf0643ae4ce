// Runs side by side in vector lanes, each with its own time and step. A lane that is done takes the next run.
//
// A step that may hold a switch, an event or a contact goes to the scalar path, which hands the run back once all is
// clear. A run that turns stiff, nears a singular position or fails is made again on the scalar path, so that it ends
// as `simulate` ends it.
#pragma once

#include "jit/lanes.h"
#include "sweep/event_screen.h"
#include "sweep/lane_step.h"
#include "sweep/scalar_runner.h"

namespace appell::sweep {

class LaneRunner {
 public:
  /// Null if lanes cannot carry this model. `scalar` must be newly built.
  static std::unique_ptr<LaneRunner> build(ScalarRunner& scalar, bool machine_code);
  LaneRunner(ScalarRunner& scalar, const Equations& equations, bool machine_code);
  void attach(ScalarRunner& scalar);

  /// Until the feed has no run and all lanes are idle. It takes no more than `most` runs at a time.
  void work(const Feed& feed, std::int64_t most);

 private:
  enum class Outcome { goes_on, over, unfit };

  struct Lane {
    std::optional<Job> job;
    numerics::StepControl control;
    double stay = 0;  // how long the scalar path last kept it
    long steps = 0, next_look = 0;
    int clear_steps = 0;
    bool lands = false;
    simulation::StallDetector stall{0, 0};
  };

  double& argument(int place, int lane) { return arguments_[place * width_ + lane]; }
  [[nodiscard]] double result(int which, int lane) const { return results_[which * width_ + lane]; }

  template <class Action>
  void settle(int lane, Job& job, const Feed& feed, Action action);
  Outcome launch(int lane, Job& job);
  Outcome enter(int lane, Job& job);
  void aim(int lane);
  Outcome judge(int lane, Job& job);
  Outcome reject(int lane, Job& job);
  bool watch(int lane, Job& job);
  bool find_floor(int lane, Job& job);
  bool is_stiff(int lane, Job& job);
  Outcome hand_over(int lane, Job& job);
  void load_values(int lane);
  void read_state(int lane, simulation::State& state);

  ScalarRunner* scalar_;
  runtime::Workspace* workspace_;
  const int n_, width_, rank_;
  const double until_, longest_;
  EventScreen screen_;
  const bool has_conditions_, needs_dense_;
  LaneStep step_;
  jit::LaneRoutine routine_;
  const int places_;
  std::vector<Lane> lanes_;
  int busy_ = 0;
  Vector arguments_, f_;
  const double* results_ = nullptr;
  numerics::DenseOutput dense_;
};

}  // namespace appell::sweep
