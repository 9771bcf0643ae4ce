#include <sys/mman.h>

#include <cstring>

#include "jit/machine_code.h"
#include "jit/routine.h"
#include "tape/kernels.h"

namespace appell::jit {
namespace {

std::shared_ptr<void> executable(const std::vector<std::uint8_t>& bytes) {
  const std::size_t size = bytes.size();
  void* pages =
      size == 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  const std::shared_ptr<void> memory(pages, [size](void* start) { munmap(start, size); });
  std::memcpy(pages, bytes.data(), size);
  return mprotect(pages, size, PROT_READ | PROT_EXEC) == 0 ? memory : nullptr;
}

}  // namespace

bool available() { return native_target().has_value(); }

bool may_execute() { return executable({0}) != nullptr; }

std::shared_ptr<const MachineCode> MachineCode::generate(std::shared_ptr<const tape::Tape> tape, int lanes) {
  const std::optional<Target> native = native_target();
  if (!native || (lanes > 1 && lanes % native->width != 0)) return nullptr;
  Plan plan = expand(*tape, lanes == 1 ? target_of_width(4) : *native, lanes);
  schedule(plan);
  const auto code = std::make_shared<MachineCode>();
  code->lanes_per_entry_ = interleave(plan);
  allocate(plan);
  code->memory_ = executable(encode(plan, {run_kernel, code.get()}));
  if (code->memory_ == nullptr) return nullptr;
  code->entry_ = reinterpret_cast<Entry>(code->memory_.get());
  code->tape_ = std::move(tape);
  code->constants_.assign(plan.constants.begin(), plan.constants.end());
  code->lanes_ = lanes;
  code->lanes_per_kernel_ = lanes == 1 ? 1 : native->width;
  code->cells_ = plan.cells;
  return code;
}

/// Lane by lane. The result takes the place of the first operand.
void MachineCode::run_kernel(const void* context, int instruction, double* operands) {
  const MachineCode& code = *static_cast<const MachineCode*>(context);
  const tape::Tape& tape = *code.tape_;
  const tape::Instruction& step = tape.code[instruction];
  const std::ptrdiff_t stride = code.lanes_;
  for (double* x = operands; x < operands + code.lanes_per_kernel_; ++x) {
    if (step.code == tape::Code::call) {
      *x = tape::call(x[0], x[stride], step.c);
    } else if (step.code == tape::Code::table) {
      *x = tape::look_up(x[0], x[stride], &tape.lookups[step.c]);
    } else {
      std::vector<double> cells(tape::argument_count(tape.integrands[step.b]));
      for (int i = 0; i < isize(cells); ++i) cells[i] = x[i * stride];
      *x = tape::integrate(&tape.integrands[step.b], cells.data());
    }
  }
}

}  // namespace appell::jit
