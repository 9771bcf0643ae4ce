#include "tape/tape.h"

namespace appell::tape {

int operand_count(Code code) {
  switch (code) {
    case Code::sines:
    case Code::integrate: return 0;
    case Code::negate:
    case Code::sqrt:
    case Code::abs:
    case Code::pass:
    case Code::output: return 1;
    case Code::multiply_add:
    case Code::multiply_subtract:
    case Code::subtract_product:
    case Code::select: return 3;
    default: return 2;
  }
}

int Tape::operations() const {
  int count = 0;
  for (const Instruction& step : code) {
    if (step.code == Code::sines) {
      count += 2 * step.b;
    } else if (step.code >= Code::multiply_add && step.code <= Code::subtract_product) {
      count += 2;
    } else if (step.code != Code::pass && step.code != Code::output) {
      ++count;
    }
  }
  return count;
}

}  // namespace appell::tape
