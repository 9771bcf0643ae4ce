#pragma once

#include <chrono>
#include <functional>

namespace appell::cli {

/// A bar on a terminal, for work that takes a while. From its first call on, Ctrl-C and SIGTERM only ask for a stop.
class Progress {
 public:
  /// `on_tick` is called a few times a second, while the bar is off the screen, and so may print.
  explicit Progress(std::function<void()> on_tick = [] {}) : on_tick_(std::move(on_tick)) {}

  /// Takes the share of the work that is done, and returns whether the work should go on.
  bool operator()(double share);
  /// Takes the bar off the screen.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds tick{200};

  std::function<void()> on_tick_;
  Clock::time_point start_ = Clock::now(), next_tick_ = start_ + 2 * tick;
  bool started_ = false, shown_ = false;
};

}  // namespace appell::cli
