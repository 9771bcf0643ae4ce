#include "jit/registers.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace appell::jit {
namespace {

using tape::isize;

std::array<int, 3> operands_of(const tape::Instruction& step) {
  std::array<int, 3> operands = {step.a, step.b, step.c};
  std::fill(operands.begin() + tape::operand_count(step.code), operands.end(), Registers::none);
  return operands;
}

}  // namespace

Registers::Registers(const tape::Tape& tape, int count, Spill spill)
    : tape_(tape),
      spill_(std::move(spill)),
      cells_used_(tape.first_temporary()),
      cursor_(tape.cells),
      reg_of_(tape.cells, none),
      cell_of_(tape.cells, none),
      value_in_(count, none),
      locked_(count) {
  for (int value = 0; value < tape.first_temporary(); ++value) cell_of_[value] = value;
  for (const tape::Instruction& step : tape.code) {
    for (const int value : operands_of(step)) {
      if (value != none) ++cursor_[value];
    }
  }
  int end = -1;
  for (int& cursor : cursor_) cursor = end += cursor + 1;
  uses_.assign(end + 1, never);
  for (int step = isize(tape.code) - 1; step >= 0; --step) {
    for (const int value : operands_of(tape.code[step])) {
      if (value != none) uses_[--cursor_[value]] = step;
    }
  }
}

void Registers::begin(int step) {
  step_ = step;
  operands_ = operands_of(tape_.code[step]);
  for (const int value : operands_) {
    if (value == none) continue;
    ++cursor_[value];
    if (reg_of_[value] != none) locked_[reg_of_[value]] = true;
  }
}

void Registers::evict(int reg) {
  const int value = value_in_[reg];
  if (value == none) return;
  if (cell_of_[value] == none && !dies(value)) {
    if (free_cells_.empty()) free_cells_.push_back(cells_used_++);
    cell_of_[value] = free_cells_.back();
    free_cells_.pop_back();
    spill_(reg, cell_of_[value]);
  }
  reg_of_[value] = value_in_[reg] = none;
}

int Registers::take(int value) {
  int best = none;
  long furthest = -1;
  for (int reg = 0; reg < isize(value_in_) && furthest < never; ++reg) {
    if (locked_[reg]) continue;
    const int held = value_in_[reg];
    // What is in memory already leaves without a store, so it counts as twice as far.
    const long distance = held == none ? never : (next_use(held) - step_) * (cell_of_[held] == none ? 1L : 2L);
    if (distance > furthest) std::tie(best, furthest) = std::pair(reg, distance);
  }
  evict(best);
  locked_[best] = true;
  value_in_[best] = value;
  if (value != none) reg_of_[value] = best;
  return best;
}

void Registers::save_all() {
  for (int reg = 0; reg < isize(value_in_); ++reg) evict(reg);
}

void Registers::finish(int result) {
  for (const int value : operands_) {
    if (value == none || !dies(value)) continue;
    if (reg_of_[value] != none) evict(reg_of_[value]);
    if (cell_of_[value] >= tape_.first_temporary()) free_cells_.push_back(std::exchange(cell_of_[value], none));
  }
  std::fill(locked_.begin(), locked_.end(), false);
  const int value = tape_.code[step_].to;
  if (result == none || dies(value)) return;
  value_in_[result] = value;
  reg_of_[value] = result;
}

}  // namespace appell::jit
