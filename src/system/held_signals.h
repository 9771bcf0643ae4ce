// Cleaning up before a signal ends the process.
#pragma once

#include <array>
#include <csignal>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace appell::system {

/// While this lives, the signals that ask a process to end are only noted. Its destructor raises the one that came, so
/// whatever was made after it has been cleared away by then. A second thread's waits for the first's to end.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  /// Spawns a program and waits for it. A signal ends it at once, with all that it has started. Returns whether it
  /// succeeded, or nothing if it could not be started.
  [[nodiscard]] std::optional<bool> run(const std::vector<std::string>& words, const std::string& log) const;

 private:
  static constexpr std::array<int, 4> numbers = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

  std::scoped_lock<std::mutex> turn_;
  std::array<struct sigaction, numbers.size()> former_{};
};

}  // namespace appell::system
