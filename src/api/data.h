// What a Model holds, and what its operations share.
#pragma once

#include <chrono>
#include <utility>

#include "appell/appell.h"
#include "language/reader.h"
#include "mechanics/system.h"

namespace appell {

/// The members want the graph to be the current one.
struct Model::Data {
  algebra::Graph graph;
  std::unique_ptr<language::Reader> reader;
  model::Notify notify;
  double read_seconds = 0;

  /// With the parameters as symbols.
  mechanics::System& symbolic();
  /// With the parameters as numbers. It throws where it needs one that has no value.
  mechanics::System& numeric();
  /// The same, with arbitrary values for those that have none: enough to choose pivots.
  mechanics::System& sampled();

 private:
  std::unique_ptr<mechanics::System> symbolic_, numeric_, invented_;
};

class Stopwatch {
 public:
  /// Seconds since the start or the last lap.
  double lap() {
    const auto before = std::exchange(start_, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(start_ - before).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace appell
