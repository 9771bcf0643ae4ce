// A model that works off Python's thread, so that a call releases the GIL and obeys Ctrl-C.
#pragma once

#include <atomic>
#include <mutex>

#include "values.h"

namespace appell::python {

using Stop = std::atomic<bool>;

/// Does the work on a thread that knows nothing of Python, and waits without the GIL. At Ctrl-C the work is told to
/// stop, and is left behind: so it must own all that it uses.
void interruptibly(std::function<void(const Stop&)> work);

/// The notes that have not yet become Python's warnings.
class Notes {
 public:
  void add(const std::string& note);
  nb::list take();

 private:
  std::mutex mutex_;
  Names texts_;
};

/// Calls take turns.
class Session {
 public:
  /// `files` are as `KeptFiles` takes them. Returns those that it took from the disk.
  nb::dict open(const nb::bytes& name, const nb::dict& files, const Names& set, bool free_base,
                const std::vector<Law>& laws);

  /// Gives `work(model, stop)`, by `interruptibly`.
  template <class Work>
  auto run(Work work) {
    using Result = std::invoke_result_t<Work, Model&, const Stop&>;
    const auto result = std::make_shared<std::optional<Result>>();
    perform([result, work = std::move(work)](Model& model, const Stop& stop) { result->emplace(work(model, stop)); });
    return std::move(**result);
  }

  const std::shared_ptr<Notes> notes = std::make_shared<Notes>();

 private:
  struct Shared {
    std::optional<Model> model;
    std::mutex mutex;
  };

  void perform(std::function<void(Model&, const Stop&)> work);

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace appell::python
