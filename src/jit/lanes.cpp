#include "jit/lanes.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "jit/machine_code.h"
#include "jit/routine.h"

namespace appell::jit {

namespace {

/// Generating code takes as long as about twice so many runs on the interpreter.
constexpr int calls_before_code = 40;

}  // namespace

struct LaneRoutine::Postponed {
  std::once_flag once;
  std::shared_ptr<const MachineCode> code;
};

int lane_width() { return native_target().value_or(Target{}).width; }

LaneRoutine::LaneRoutine(tape::Tape tape, bool generate, int lanes)
    : tape_(std::make_shared<const tape::Tape>(std::move(tape))), lanes_(lanes), cells_(tape_->image) {
  cells_.resize(tape_->cells);
  for (const double result : tape_->results) results_.insert(results_.end(), lanes, result);
  if (generate) take(MachineCode::generate(tape_, lanes));
}

void LaneRoutine::take(std::shared_ptr<const MachineCode> code) {
  code_ = std::move(code);
  if (code_ == nullptr) return;
  workspace_.resize(code_->cells());
  if (lanes_ > 1 && !agrees_with_interpreter()) code_ = nullptr;
}

void LaneRoutine::generate_when_needed() { postponed_ = std::make_shared<Postponed>(); }

const double* LaneRoutine::operator()(const double* arguments) {
  if (Disturbance::seed_ != 0) [[unlikely]] {
    tape::interpret_disturbed(*tape_, arguments, results_.data(), cells_.data(), Disturbance::seed_);
  } else if (code_ == nullptr || !code_->run(arguments, results_.data(), workspace_.data())) {
    interpret(arguments);
    if (postponed_ != nullptr && ++calls_ >= calls_before_code) {
      const std::shared_ptr<Postponed> shared = std::exchange(postponed_, nullptr);
      std::call_once(shared->once, [&] { shared->code = MachineCode::generate(tape_, lanes_); });
      take(shared->code);
    }
  }
  return results_.data();
}

void LaneRoutine::interpret(const double* arguments) {
  for (int lane = 0; lane < lanes_; ++lane)
    tape::interpret(*tape_, arguments + lane, results_.data() + lane, cells_.data(), lanes_);
}

/// On arguments of both signs, and then on positive ones, which more functions take. None is as large as 1, since an
/// argument may be the number of a table's stretch.
bool LaneRoutine::agrees_with_interpreter() {
  int count = 0;
  for (const int place : tape_->inputs) count = std::max(count, place + 1);
  std::vector<double> arguments(static_cast<std::size_t>(count) * lanes_);
  for (const double middle : {0.0, 0.5}) {
    for (int i = 0; i < isize(arguments); ++i) arguments[i] = middle + (0.99 - middle) * std::sin(1.0 + 1.0 * i * i);
    (*this)(arguments.data());
    const AlignedVector found = results_;
    interpret(arguments.data());
    const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    if (!std::equal(found.begin(), found.end(), results_.begin(), same)) return false;
  }
  return true;
}

}  // namespace appell::jit
