// A tape that runs on many sets of arguments at once, one in each lane of the processor's vectors.
#pragma once

#include "jit/aligned.h"
#include "tape/tape.h"

namespace appell::jit {

class MachineCode;

/// Doubles in a vector: 8 with AVX-512, and else 4.
int lane_width();

/// While one lasts, this thread's routines have other rounding errors, of which it has the seed. How far a result then
/// moves is its noise. It serves scalar code alone.
class Disturbance {
 public:
  explicit Disturbance(int seed) { seed_ = seed; }
  Disturbance(const Disturbance&) = delete;
  Disturbance& operator=(const Disturbance&) = delete;
  ~Disturbance() { seed_ = 0; }

 private:
  friend class LaneRoutine;
  static inline thread_local int seed_ = 0;
};

/// A lane's results have the bits that a `Routine` gives, whatever is in the other lanes. Code for vectors is tried
/// against the interpreter when it is made, and is dropped if they differ.
///
/// Copies share the code, and each has its own workspace. None needs a graph, so any thread may call its copy.
class LaneRoutine {
 public:
  LaneRoutine() = default;
  /// `lanes` is 1, 2 or 4 times `lane_width()`; or 1, for scalar code.
  LaneRoutine(tape::Tape tape, bool generate, int lanes = lane_width());

  /// Generates the code only once the interpreter has spent about as long as that takes. The results are the same.
  void generate_when_needed();

  /// Argument p of lane l is `arguments[p * lanes + l]`, at any alignment. The results are laid out likewise, and stay
  /// valid until the next call.
  const double* operator()(const double* arguments);

  [[nodiscard]] const double* last_results() const { return results_.data(); }

  [[nodiscard]] bool is_built() const { return tape_ != nullptr; }
  [[nodiscard]] const tape::Tape& tape() const { return *tape_; }
  [[nodiscard]] int lanes() const { return lanes_; }
  [[nodiscard]] bool is_machine_code() const { return code_ != nullptr; }

 private:
  struct Postponed;

  void take(std::shared_ptr<const MachineCode> code);
  void interpret(const double* arguments);
  bool agrees_with_interpreter();

  std::shared_ptr<const tape::Tape> tape_;
  std::shared_ptr<const MachineCode> code_;
  std::shared_ptr<Postponed> postponed_;
  int lanes_ = 0, calls_ = 0;
  std::vector<double> cells_;  // the interpreter's
  AlignedVector results_, workspace_;
};

}  // namespace appell::jit
