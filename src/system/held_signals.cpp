#include "system/held_signals.h"

#include <atomic>

#include "system/process.h"

namespace appell::system {
namespace {

std::mutex holder_mutex;
std::atomic<int> held_signal = 0;
std::atomic<pid_t> running_group = 0;

void end_running_group() {
  if (const pid_t group = running_group; group > 0) ::kill(-group, SIGTERM);
}

void hold_signal(int number) {
  held_signal = number;
  end_running_group();
}

}  // namespace

HeldSignals::HeldSignals() : turn_(holder_mutex) {
  struct sigaction action {};
  action.sa_handler = hold_signal;
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    ::sigaction(numbers[i], nullptr, &former_[i]);
    if (former_[i].sa_handler != SIG_IGN) ::sigaction(numbers[i], &action, nullptr);
  }
}

HeldSignals::~HeldSignals() {
  for (std::size_t i = 0; i < numbers.size(); ++i) ::sigaction(numbers[i], &former_[i], nullptr);
  if (const int number = held_signal.exchange(0); number != 0) std::raise(number);
}

std::optional<bool> HeldSignals::run(const std::vector<std::string>& words, const std::string& log) const {
  const std::optional<pid_t> child = spawn(words, log, true);
  if (!child) return std::nullopt;
  running_group = *child;
  if (held_signal != 0) end_running_group();
  const bool succeeded = wait_for(*child);
  running_group = 0;
  return succeeded;
}

}  // namespace appell::system
