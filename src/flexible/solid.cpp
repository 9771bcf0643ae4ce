#include "flexible/solid.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <list>
#include <mutex>

#include "flexible/cache.h"
#include "flexible/reduction.h"

namespace appell::flexible {
namespace {

/// Says nothing of a small mesh, unless it turns out to be slow.
Progress progress_notes(const Mesh& mesh, const text::Notify& notify) {
  constexpr std::size_t many = 40'000;
  return [&mesh, &notify, start = std::chrono::steady_clock::now()](const std::string& stage) {
    const std::size_t unknowns = 3 * mesh.nodes.size();
    if (unknowns >= many || std::chrono::steady_clock::now() - start > std::chrono::seconds(2))
      notify(fmt::format("note: reducing '{}', of {} unknowns: {}", mesh.path, unknowns, stage));
  };
}

ReducedSolid load_or_compute(const std::string& key, const Mesh& mesh, const SolidTask& task,
                             const text::Notify& notify) {
  const std::optional<Cache> cache = Cache::of_user();
  if (std::optional<ReducedSolid> stored = cache ? cache->load(key) : std::nullopt) return std::move(*stored);
  ReducedSolid solid = compute_reduction(mesh, task, progress_notes(mesh, notify));
  if (cache) cache->store(key, solid);
  return solid;
}

/// The latest reductions, the newest first: each thread of a sweep reads its model again.
using Memo = std::list<std::pair<std::string, ReducedSolid>>;

void trim(Memo& memo) {
  constexpr std::size_t max_entries = 16, max_stresses = std::size_t{1} << 25;  // with the displacements, 400 MB
  std::size_t stresses = 0;
  for (const auto& entry : memo) stresses += entry.second.fields->stresses.size();
  for (; memo.size() > max_entries || (memo.size() > 1 && stresses > max_stresses); memo.pop_back())
    stresses -= memo.back().second.fields->stresses.size();
}

}  // namespace

ReducedSolid reduce(const Mesh& mesh, const SolidTask& task, const text::Notify& notify) {
  static std::mutex mutex;
  static Memo memo;
  const std::string key = cache_key(mesh, task);
  // One at a time: each may take much of the memory, and not every BLAS may be called from two threads.
  const std::scoped_lock lock(mutex);
  const auto known = std::ranges::find(memo, key, &Memo::value_type::first);
  if (known != memo.end()) {
    memo.splice(memo.begin(), memo, known);
  } else {
    memo.emplace_front(key, load_or_compute(key, mesh, task, notify));
    trim(memo);
  }
  return memo.front().second;
}

}  // namespace appell::flexible
