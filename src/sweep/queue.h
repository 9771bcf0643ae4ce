// Hands the numbers of runs to threads, and their results back in order. Threads may get only so far ahead of the
// reader, which bounds the memory.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "sweep/job.h"

namespace appell::sweep {

class Queue {
 public:
  /// So many results are worth waking the reader for.
  static constexpr std::int64_t batch = 256;

  Queue(std::int64_t first, std::int64_t count, int window);

  /// Nothing if all runs are taken; nor, unless it `waits`, while the window is full.
  std::optional<std::int64_t> take(bool waits);
  void give(Job&& job);
  /// Ends the sweep. The reader throws `fault`, if there is one.
  void stop(const std::exception_ptr& fault = nullptr);
  [[nodiscard]] bool is_stopped() const { return stopped_; }

  /// Waits a moment at most, and returns the results that are next in order.
  std::vector<Job> read();
  /// How many runs are over, in order or not.
  [[nodiscard]] std::int64_t done() const { return done_; }

 private:
  std::optional<Job>& slot(std::int64_t index) { return slots_[index % std::ssize(slots_)]; }
  [[nodiscard]] bool is_worth_reading() const;

  std::mutex mutex_;
  std::condition_variable room_, results_;
  std::vector<std::optional<Job>> slots_;
  std::int64_t read_, ready_, taken_, end_;  // in this order
  std::atomic<std::int64_t> done_ = 0;
  std::atomic<bool> stopped_ = false;
  std::exception_ptr fault_;
};

}  // namespace appell::sweep
