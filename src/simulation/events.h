// A model's events, compiled once for any number of runs: when each falls through zero, and what follows.
#pragma once

#include "runtime/impact.h"
#include "simulation/crossing.h"
#include "simulation/ranges.h"

namespace appell::simulation {

class Events {
 public:
  explicit Events(CompiledModel& compiled);
  void attach(CompiledModel& compiled);

  [[nodiscard]] bool is_empty() const { return watches_.empty(); }
  /// Begins a run, at a state where the dynamics has been solved. A gap that is closed there is due.
  void start(double t, const Vector& y, double until, double tolerance, const text::Notify& notify);
  /// The time of the first event in a step, up to `end`. All events of that instant are then due.
  std::optional<double> first(const DenseOutput& dense, double end);

  /// Bounces the gaps that are due, and returns how many impulses that took.
  long bounce(double t, Vector& y);
  /// Makes due the stops that a switch or a bounce has taken through zero.
  void notice_jumps(double t, const Vector& y);
  /// Makes due the stops that are all but reached, for a run that can go no further.
  void notice_near_stops(double t, const Vector& y);
  /// The stops that are due, by their number in the model.
  [[nodiscard]] std::vector<int> stops() const;

  /// Whether none lingers at zero, so that a run that started here would treat them all as this one does.
  [[nodiscard]] bool are_clear() const;
  /// Why an event of this run began unable to act; empty if none did.
  [[nodiscard]] const std::string& idle_start() const { return idle_start_; }
  /// What falls through zero, for each.
  [[nodiscard]] Exprs conditions() const;

  /// Whether a gap is due.
  [[nodiscard]] bool has_closed_gap() const { return !closed_.empty(); }
  /// Lets the run go on from a bounce, once the dynamics has been solved there. Throws if a gap stays pressed shut;
  /// or if the caller finds the run `stuck`.
  void release(double t, const Vector& y, double time_left, bool stuck);

 private:
  /// An event acts where its value falls to `level`. That is 0, except while the value lingers at 0, as after a
  /// bounce: then it is a little lower, so that rounding is not taken for a fall.
  struct Watch {
    Expr when;
    jit::Routine routine;
    bool bounces = false, reads_unknowns = false;

    bool armed = false;  ///< false from a start below zero until it has risen
    bool due = false;
    double level = 0;
    double size = 0;                 ///< of its terms and values so far
    double slack = 0;                ///< how far below the last value the level is
    double approach = 0, since = 0;  ///< the speed and the time of its last closing
    double fastest = 0;              ///< of its closings
    int low_hops = 0;                ///< in a row
  };

  double value(Watch& watch, double t, const Vector& y);
  void measure(Watch& watch);
  std::optional<double> fall(int event, const DenseOutput& dense, double end);
  void mark_due(const DenseOutput& dense, double t);
  void warn(int event, const std::string& cause);
  double rounded_gap(int event, double time_left);
  [[noreturn]] void throw_undefined(int event, double t);

  CompiledModel* compiled_;
  const model::Model& model_;
  std::vector<Watch> watches_;
  std::optional<Impact> impact_;
  StepRanges ranges_;
  std::vector<int> closed_;
  Vector point_;
  double tolerance_ = 0;
  text::Notify notify_;
  std::string idle_start_;
};

}  // namespace appell::simulation
