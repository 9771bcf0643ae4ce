#include "session.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>
#include <utility>

#include "algebra/caches.h"
#include "kept_files.h"

namespace appell::python {

namespace {

std::atomic<int> working = 0;

/// Work that was left behind would crash on the statics that `exit` destroys. So it gets a second to end, and after
/// that the process leaves without destroying them.
void outwait_work() {
  for (int waits = 0; working > 0 && waits < 100; ++waits) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  if (working == 0) return;
  on_exit(
      [](int status, void*) {
        std::fflush(nullptr);
        std::_Exit(status);
      },
      nullptr);
}

}  // namespace

void interruptibly(std::function<void(const Stop&)> work) {
  const auto stop = std::make_shared<Stop>(false);
  std::packaged_task<void()> task([stop, work = std::move(work)] { work(*stop); });
  std::future<void> result = task.get_future();
  std::thread thread([task = std::move(task)]() mutable {
    std::exchange(task, {})();
    algebra::free_thread_caches();
    --working;
  });
  ++working;
  const auto ends = [&] {
    const nb::gil_scoped_release release;
    if (result.wait_for(std::chrono::milliseconds(30)) != std::future_status::ready) return false;
    thread.join();
    return true;
  };
  while (!ends()) {
    if (PyErr_CheckSignals() == 0) continue;
    *stop = true;
    if (!ends()) {
      thread.detach();
      [[maybe_unused]] static const int registered = Py_AtExit(outwait_work);
    }
    throw nb::python_error();
  }
  result.get();
}

void Notes::add(const std::string& note) {
  const std::scoped_lock lock(mutex_);
  texts_.push_back(note);
}

nb::list Notes::take() {
  std::unique_lock lock(mutex_);
  const Names texts = std::exchange(texts_, {});
  lock.unlock();
  return to_bytes(texts);
}

nb::dict Session::open(const nb::bytes& name, const nb::dict& files, const Names& set, bool free_base,
                       const std::vector<Law>& laws) {
  const auto kept = std::make_shared<KeptFiles>(files);
  LoadOptions options{set, [notes = notes](const std::string& note) { notes->add(note); }, free_base, reader_of(kept)};
  std::ranges::transform(laws, std::back_inserter(options.feedback), feedback_of);
  interruptibly([shared = shared_, name = from_bytes(name), options](const Stop&) {
    const std::scoped_lock lock(shared->mutex);
    shared->model = Model::load(name, options);
  });
  return kept->seal();
}

void Session::perform(std::function<void(Model&, const Stop&)> work) {
  interruptibly([shared = shared_, work = std::move(work)](const Stop& stop) {
    const std::scoped_lock lock(shared->mutex);
    if (!shared->model) throw Error("no model is open");
    work(*shared->model, stop);
  });
}

}  // namespace appell::python
