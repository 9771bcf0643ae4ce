// Other programs. No shell is run, so every word reaches the program as it is.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace appell::system {

/// Starts the program of the first word, which is sought along PATH, and does not wait for it. All that it prints goes
/// to the file `log`; with no log, only its errors are shown. Nothing if it could not be started. With
/// `own_group` it leads a process group, so that one signal reaches it and all that it starts.
std::optional<pid_t> spawn(std::vector<std::string> words, const std::string& log = {}, bool own_group = false);

/// Waits for its end, and returns whether it succeeded.
bool wait_for(pid_t child);

}  // namespace appell::system
