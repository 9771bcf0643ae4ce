#include "jit/routine.h"

#include "jit/generate.h"
#include "tape/kernels.h"

namespace appell::jit {

bool available() {
#ifdef APPELL_ASMJIT
  return tape::has_avx2();
#else
  return false;
#endif
}

Routine::Routine(tape::Tape tape, [[maybe_unused]] bool generate)
    : tape_(std::make_shared<const tape::Tape>(std::move(tape))), results_(tape_->results), cells_(tape_->image) {
  cells_.resize(tape_->cells);
#ifdef APPELL_ASMJIT
  if (generate && available()) {
    code_ = generate_x86(*tape_);
    entry_ = reinterpret_cast<Entry>(code_.get());
  }
#endif
}

}  // namespace appell::jit
