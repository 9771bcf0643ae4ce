// The threads of a sweep. The model is compiled once for each value of its consts, and all threads share that code.
#pragma once

#include <thread>

#include "api/sweep_columns.h"
#include "api/sweep_plan.h"
#include "sweep/queue.h"

namespace appell {

/// What the threads share. They only read it, but for the queue.
struct SweepWork {
  const Model::Data& data;
  const SweepOptions& options;
  const SweepPlan& plan;
  const SweepColumns& columns;
  sweep::Queue& queue;
  std::int64_t share;  ///< of the runs, for one thread
};

class Variants;

/// Threads that take runs from the queue, and stop with their scope.
class WorkerThreads {
 public:
  WorkerThreads(const SweepWork& work, int count);
  WorkerThreads(const WorkerThreads&) = delete;
  WorkerThreads& operator=(const WorkerThreads&) = delete;
  ~WorkerThreads();

  /// For the reader to call before it reads. Where no thread could start, as in a browser, it makes some runs itself.
  void help();

 private:
  sweep::Queue& queue_;
  std::unique_ptr<Variants> variants_;
  std::vector<std::thread> threads_;
};

}  // namespace appell
