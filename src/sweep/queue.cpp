#include "sweep/queue.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace appell::sweep {

Queue::Queue(std::int64_t first, std::int64_t count, int window)
    : slots_(std::clamp<std::int64_t>(count, 1, window)),
      read_(first),
      ready_(first),
      taken_(first),
      end_(first + count) {}

std::optional<std::int64_t> Queue::take(bool waits) {
  std::unique_lock lock(mutex_);
  const auto is_over = [&] { return stopped_ || taken_ == end_; };
  const auto has_room = [&] { return taken_ - read_ < std::ssize(slots_); };
  if (waits) room_.wait(lock, [&] { return is_over() || has_room(); });
  if (is_over() || !has_room()) return std::nullopt;
  return taken_++;
}

bool Queue::is_worth_reading() const {
  return stopped_ || ready_ == end_ || ready_ - read_ >= std::min<std::int64_t>(batch, std::ssize(slots_));
}

void Queue::give(Job&& job) {
  const std::lock_guard lock(mutex_);
  std::optional<Job>& place = slot(job.index);
  place = std::move(job);
  ++done_;
  while (ready_ < taken_ && slot(ready_)) ++ready_;
  if (is_worth_reading()) results_.notify_one();
}

void Queue::stop(const std::exception_ptr& fault) {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  if (!fault_) fault_ = fault;
  room_.notify_all();
  results_.notify_one();
}

std::vector<Job> Queue::read() {
  std::unique_lock lock(mutex_);
  constexpr std::chrono::milliseconds moment(50);
  results_.wait_for(lock, moment, [&] { return is_worth_reading(); });
  if (fault_) std::rethrow_exception(fault_);
  std::vector<Job> jobs;
  jobs.reserve(ready_ - read_);
  for (; read_ < ready_; ++read_) {
    if (std::optional<Job> job = std::exchange(slot(read_), std::nullopt)) jobs.push_back(std::move(*job));
  }
  room_.notify_all();
  return jobs;
}

}  // namespace appell::sweep
