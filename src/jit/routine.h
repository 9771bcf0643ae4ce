// A tape that is ready to run: as machine code where that can be had, and else on the interpreter.
#pragma once

#include "tape/tape.h"

namespace appell::jit {

/// Whether this build can generate machine code for this processor.
bool available();

using Entry = void (*)(const double* arguments, double* results, double* cells);

/// Copies share the code, and each has its own workspace.
class Routine {
 public:
  Routine() = default;
  Routine(tape::Tape tape, bool generate);

  /// The results stay valid until the next call.
  const double* operator()(const double* arguments) {
    if (entry_ != nullptr) {
      entry_(arguments, results_.data(), cells_.data());
    } else {
      tape::interpret(*tape_, arguments, results_.data(), cells_.data());
    }
    return results_.data();
  }

  [[nodiscard]] bool is_built() const { return tape_ != nullptr; }
  [[nodiscard]] bool is_machine_code() const { return entry_ != nullptr; }
  [[nodiscard]] const tape::Tape& tape() const { return *tape_; }

 private:
  std::shared_ptr<const tape::Tape> tape_;
  std::shared_ptr<void> code_;
  Entry entry_ = nullptr;
  std::vector<double> results_, cells_;
};

}  // namespace appell::jit
