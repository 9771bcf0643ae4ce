#include "cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "cli/interruption.h"

namespace appell::cli {

bool Progress::operator()(double share) {
  if (!std::exchange(started_, true)) catch_interruptions();
  if (const Clock::time_point now = Clock::now(); now > next_tick_) {
    next_tick_ = now + tick;
    clear();
    on_tick_();
    shown_ = share >= 0 && share < 1 && isatty(STDERR_FILENO) != 0;
    if (shown_) {
      constexpr int width = 24;
      const double seconds = std::chrono::duration<double>(now - start_).count();
      fmt::print(stderr, "[{:<{}}] {:.0f}%{}\r", std::string(static_cast<std::size_t>(width * share), '#'), width,
                 100 * share, share > 0 ? fmt::format(", {:.0f} s left", seconds / share - seconds) : "");
    }
  }
  return interruption() == 0;
}

void Progress::clear() {
  if (std::exchange(shown_, false)) fmt::print(stderr, "\r\x1b[K");
}

}  // namespace appell::cli
