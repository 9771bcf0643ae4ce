// Register allocation for straight-line code. It knows no instruction set and no width of register.
#pragma once

#include <functional>

#include "tape/tape.h"

namespace appell::jit {

/// Follows the code as it is emitted. When registers run out, it evicts the value whose next use is furthest.
class Registers {
 public:
  static constexpr int none = -1;
  /// Emits a store of a register to a cell of the workspace.
  using Spill = std::function<void(int reg, int cell)>;

  Registers(const tape::Tape& tape, int count, Spill spill);

  /// Moves on to an instruction. Its operands keep their registers until `finish`.
  void begin(int step);
  /// Gives the instruction's result this register, if any, and frees those of values that are now dead.
  void finish(int result);

  [[nodiscard]] int reg(int value) const { return reg_of_[value]; }
  /// Where in the workspace a value is kept. An input's place is among the arguments instead.
  [[nodiscard]] int cell(int value) const { return cell_of_[value]; }
  /// Whether the present instruction is the last to read the value.
  [[nodiscard]] bool dies(int value) const { return next_use(value) == never; }
  /// Whether a value in memory is wanted again so soon that a register is worth its load.
  [[nodiscard]] bool wanted_soon(int value) const { return next_use(value) - step_ <= horizon; }

  /// A register that holds nothing, for a value about to be loaded, or with `none` for the result.
  int take(int value);
  /// Spills whatever is needed after a call.
  void save_all();

 private:
  static constexpr int never = 1 << 30, horizon = 12;

  [[nodiscard]] int next_use(int value) const { return uses_[cursor_[value]]; }
  void evict(int reg);

  const tape::Tape& tape_;
  Spill spill_;
  int step_ = 0, cells_used_;
  std::array<int, 3> operands_{};
  std::vector<int> uses_, cursor_;  // each value's steps in order, ending in `never`; and how far each has got
  std::vector<int> reg_of_, cell_of_, value_in_, free_cells_;
  std::vector<bool> locked_;
};

}  // namespace appell::jit
