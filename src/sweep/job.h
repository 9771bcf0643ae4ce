// What the parts of a sweep hand to each other.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "simulation/run.h"

namespace appell::sweep {

using numerics::Vector;

/// The greatest or least value of one of a run's columns, of which t is the first.
struct Extreme {
  int column = 0;
  bool greatest = true;
};

/// The mean over time of such a column, or its root mean square.
struct Mean {
  int column = 0;
  bool of_square = false;
};

/// Makes what assembles the starts of this system, for one thread.
using StarterMaker = std::function<runtime::CompiledModel::Starter(mechanics::System&, const text::Notify&)>;

/// What all runs share.
struct Request {
  double until = 0;
  std::optional<double> tolerance;  ///< with none, each run is refined
  std::vector<Extreme> extremes;
  /// Called often. If it returns false, the runs under way are dropped.
  std::function<bool()> proceed;
  double direction = 1;  ///< −1 into the past; `until` is never negative
  std::vector<Mean> means = {};
  double after = 0;                     ///< from when the extremes and the means count; never negative
  StarterMaker make_starter = nullptr;  ///< if not given, the model's initial state is assembled
  double step = 0;                      ///< if above 0, that of every step
};

/// Over the time so far. For each mean, the entry of its column and then that of the column's square.
struct Integrals {
  Eigen::ArrayXd sums;
  Eigen::ArrayXd sizes;   ///< the same without the parts' signs
  Eigen::ArrayXd doubts;  ///< the errors that are left at single instants
};

/// One run.
struct Job {
  std::int64_t index = 0;
  Vector parameters;
  Vector start = {};
  Vector row = {};       ///< t and the readings at the end, then the extremes and the means
  Vector extremes = {};  ///< so far
  Integrals integrals = {};
  double tolerance = 0;  ///< of the present pass
  simulation::State state = simulation::State();
  std::optional<simulation::State> looser = {};  ///< where the pass before ended
  Eigen::ArrayXd looser_sums = {};
  std::string failure = {};
  std::string remark = {};  ///< why its row, though whole, may mislead
  std::vector<std::string> notes = {};
  bool on_lanes = false;
};

struct Feed {
  /// The next run, if one is to be had now.
  std::function<std::optional<Job>()> take;
  std::function<void(Job&&)> give;
};

/// An error as a run's status.
std::string status_of(const std::exception& error);

}  // namespace appell::sweep
