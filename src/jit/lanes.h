// A tape that runs on many sets of arguments at once, one in each lane of the processor's vectors.
#pragma once

#include "jit/aligned.h"
#include "tape/tape.h"

namespace appell::jit {

class MachineCode;

/// Doubles in a vector: 8 with AVX-512, and else 4.
int lane_width();

/// A lane's results have the bits that a `Routine` gives, whatever is in the other lanes. Code for vectors is tried
/// against the interpreter when it is made, and is dropped if they differ.
///
/// Copies share the code, and each has its own workspace. None needs a graph, so any thread may call its copy.
class LaneRoutine {
 public:
  LaneRoutine() = default;
  /// `lanes` is 1, 2 or 4 times `lane_width()`; or 1, for scalar code.
  LaneRoutine(tape::Tape tape, bool generate, int lanes = lane_width());

  /// Argument p of lane l is `arguments[p * lanes + l]`, at any alignment. The results are laid out likewise, and stay
  /// valid until the next call.
  const double* operator()(const double* arguments);

  /// For scalar code. While that number is not 0, the results have other rounding errors, of which it is the seed.
  void disturb_by(const int* seed) { disturbance_ = seed; }

  [[nodiscard]] bool is_built() const { return tape_ != nullptr; }
  [[nodiscard]] const tape::Tape& tape() const { return *tape_; }
  [[nodiscard]] int lanes() const { return lanes_; }
  [[nodiscard]] bool is_machine_code() const { return code_ != nullptr; }

 private:
  void interpret(const double* arguments);
  bool agrees_with_interpreter();

  std::shared_ptr<const tape::Tape> tape_;
  std::shared_ptr<const MachineCode> code_;
  const int* disturbance_ = nullptr;
  int lanes_ = 0;
  std::vector<double> cells_;  // the interpreter's
  AlignedVector results_, workspace_;
};

}  // namespace appell::jit
