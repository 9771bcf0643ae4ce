#pragma once

#include "tape/tape.h"

namespace appell::jit {

/// x86-64 code for the tape, which must outlive it; or null, where the system gives no executable memory.
std::shared_ptr<void> generate_x86(const tape::Tape& tape);

}  // namespace appell::jit
