// A plan as AVX2 or AVX-512 code, by the System V convention.
//
//   rbx  the arguments     r14  the results     rbp  the workspace     r15  the constants     r13d  the alarms
//   The other registers point at whatever memory is in use. The stack holds only the five saved registers.
#include <asmjit/x86.h>

#include <algorithm>

#include "jit/encode.h"
#include "tape/kernels.h"

namespace appell::jit {
namespace {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;
using asmjit::Imm;
using asmjit::Operand;

// Version 1.18 of asmjit renamed its functions. `Failure` remembers that it refused something, so that the interpreter
// takes over.
#if ASMJIT_LIBRARY_VERSION >= 0x011200
struct Failure : asmjit::ErrorHandler {
  explicit Failure(asmjit::CodeHolder& code) { code.set_error_handler(this); }
  void handle_error(asmjit::Error, const char*, asmjit::BaseEmitter*) override { seen = true; }
  bool seen = false;
};
void validate(x86::Assembler& out) { out.add_diagnostic_options(asmjit::DiagnosticOptions::kValidateAssembler); }
const asmjit::CodeBuffer& text_of(const asmjit::CodeHolder& code) { return code.text_section()->buffer(); }
#else
struct Failure : asmjit::ErrorHandler {
  explicit Failure(asmjit::CodeHolder& code) { code.setErrorHandler(this); }
  void handleError(asmjit::Error, const char*, asmjit::BaseEmitter*) override { seen = true; }
  bool seen = false;
};
void validate(x86::Assembler& out) { out.addDiagnosticOptions(asmjit::DiagnosticOptions::kValidateAssembler); }
const asmjit::CodeBuffer& text_of(const asmjit::CodeHolder& code) { return code.textSection()->buffer(); }
#endif

constexpr std::array<x86::Gp, 4> areas = {x86::rbx, x86::r14, x86::rbp, x86::r15};
constexpr std::array<x86::Gp, 9> pointers = {x86::rax, x86::rcx, x86::rdx, x86::rsi, x86::rdi,
                                             x86::r8,  x86::r9,  x86::r10, x86::r11};
constexpr int bias = 128;  // a one-byte offset reaches this far to each side

/// Long code is bound by the fetching of its bytes, and an offset takes one byte or four. So spare registers point
/// at the pages of 256 bytes that are about to be used, which saves a humanoid 25% of its time. AVX-512
/// scales its short offsets, and needs none of this.
class Addresses {
 public:
  Addresses(const Plan& plan, x86::Assembler& out) : out_(out), next_(plan.steps.size(), never) {
    if (plan.target.width > 4) return;
    std::vector<int> upcoming;
    for (int i = isize(plan.steps) - 1; i >= 0; --i) {
      const Step& step = plan.steps[i];
      if (step.op != Op::store && std::count(step.in.begin(), step.in.end(), Step::memory) == 0) continue;
      upcoming.resize(std::max(isize(upcoming), page(step.place) + 1), never);
      next_[i] = std::exchange(upcoming[page(step.place)], i);
    }
  }

  x86::Mem of(Place place, int step) {
    const x86::Gp& area = areas[static_cast<int>(place.area)];
    const int bytes = 8 * place.offset, within = bytes % (2 * bias);
    if (bytes == within) return x86::ptr(area, bytes - bias);
    auto aim = std::find_if(aims_.begin(), aims_.end(), [&](const Aim& each) { return each.page == page(place); });
    if (aim == aims_.end()) {
      aim = std::max_element(aims_.begin(), aims_.end(), [](const Aim& a, const Aim& b) { return a.next < b.next; });
      int use = step;  // it takes a few uses to pay for the `lea`
      for (int i = 0; i < 4 && use != never; ++i) use = next_[use];
      if (use >= aim->next) return x86::ptr(area, bytes - bias);
      out_.lea(pointers[aim - aims_.begin()], x86::ptr(area, bytes - within));
    }
    *aim = {page(place), next_[step]};
    return x86::ptr(pointers[aim - aims_.begin()], within - bias);
  }

  /// After those registers have served something else.
  void forget() { aims_ = {}; }

 private:
  static constexpr int never = 1 << 30;
  struct Aim {
    int page = none, next = never;
  };

  static int page(Place place) { return 8 * place.offset / (2 * bias) * isize(areas) + static_cast<int>(place.area); }

  x86::Assembler& out_;
  std::vector<int> next_;  // the next step that uses the same page
  std::array<Aim, pointers.size()> aims_;
};

class Encoder {
 public:
  Encoder(const Plan& plan, Kernel kernel, asmjit::CodeHolder& code)
      : plan_(plan), kernel_(kernel), avx512_(plan.target.width == 8), out_(&code), addresses_(plan, out_) {
    if (avx512_) validate(out_);
  }

  void run() {
    const std::array<x86::Gp, 4> given = {x86::rdi, x86::rsi, x86::rdx, x86::rcx};
    for (int i = 0; i < 4; ++i) {
      out_.push(areas[i]);
      out_.lea(areas[i], x86::ptr(given[i], bias));
    }
    out_.push(x86::r13);
    out_.xor_(x86::r13d, x86::r13d);
    for (; now_ < isize(plan_.steps); ++now_) emit(plan_.steps[now_]);
    out_.test(x86::r13d, x86::r13d);
    out_.setnz(x86::al);
    out_.pop(x86::r13);
    for (int i = 3; i >= 0; --i) out_.pop(areas[i]);
    out_.vzeroupper();
    out_.ret();
  }

 private:
  [[nodiscard]] const Step& step() const { return plan_.steps[now_]; }
  [[nodiscard]] Inst::Id sized(Inst::Id scalar, Inst::Id vector) const { return step().wide ? vector : scalar; }
  [[nodiscard]] bool broadcasts() const { return avx512_ && step().place.area == Area::constants; }
  x86::Mem memory() { return addresses_.of(step().place, now_); }

  Operand operand(int reg) {
    if (reg == Step::memory) return broadcasts() ? memory()._1to8() : memory();
    if (!step().wide) return x86::xmm(reg);
    return avx512_ ? Operand(x86::zmm(reg)) : Operand(x86::ymm(reg));
  }

  void emit(Inst::Id id, int to, int a, int b) { out_.emit(id, operand(to), operand(a), operand(b)); }
  void binary(Inst::Id scalar, Inst::Id vector) { emit(sized(scalar, vector), step().to, step().in[0], step().in[1]); }

  /// The prefix is a byte shorter if the last operand is one of the first eight registers.
  void commuting(Inst::Id scalar, Inst::Id vector) {
    const auto [a, b, c] = step().in;
    emit(sized(scalar, vector), step().to, std::max(a, b), std::min(a, b));
  }

  /// The digits in a name say which operands are multiplied, and which is added. The first is overwritten.
  void fused(Inst::Id id132, Inst::Id id213, Inst::Id id231) {
    const int to = step().to;
    const auto [a, b, c] = step().in;
    if (to == c) return emit(id231, to, std::max(a, b), std::min(a, b));
    const int factor = to == a ? b : a;
    c == Step::memory ? emit(id213, to, factor, c) : emit(id132, to, c, factor);
  }

  void compare(int predicate) {
    const Operand to = operand(step().to);
    out_.emit(sized(Inst::kIdVcmpsd, Inst::kIdVcmppd), avx512_ ? Operand(x86::k1) : to, operand(step().in[0]),
              operand(step().in[1]), Imm(predicate));
    if (avx512_) out_.emit(Inst::kIdVpmovm2q, to, x86::k1);
  }

  void select(int to, int mask, int yes, int no) {
    if (avx512_) {
      out_.vpmovq2m(x86::k1, x86::zmm(mask));
      out_.k(x86::k1).vblendmpd(x86::zmm(to), x86::zmm(no), x86::zmm(yes));
    } else {
      out_.emit(Inst::kIdVblendvpd, operand(to), operand(no), operand(yes), operand(mask));
    }
  }

  void copy(int to, int from) {
    if (from != Step::memory) {
      out_.emit(Inst::kIdVmovaps, operand(to), operand(from));
    } else {
      out_.emit(broadcasts() ? Inst::kIdVbroadcastsd : sized(Inst::kIdVmovsd, Inst::kIdVmovups), operand(to), memory());
    }
  }

  void part(int to, int from, int element) {
    if (element == 0) {
      if (to != from) out_.vmovaps(x86::xmm(to), x86::xmm(from));
    } else if (element == 1) {
      out_.vunpckhpd(x86::xmm(to), x86::xmm(from), x86::xmm(from));
    } else {
      out_.vextractf128(x86::xmm(to), x86::ymm(from), 1);
      if (element == 3) out_.vunpckhpd(x86::xmm(to), x86::xmm(to), x86::xmm(to));
    }
  }

  void alarm(int mask) {
    if (avx512_) {
      out_.vpmovq2m(x86::k1, x86::zmm(mask));
      out_.kmovw(x86::eax, x86::k1);
    } else {
      out_.vmovmskpd(x86::eax, x86::ymm(mask));
    }
    out_.or_(x86::r13d, x86::eax);
    addresses_.forget();
  }

  void call() {
    const x86::Mem place = x86::ptr(x86::rbp, 8 * step().place.offset - bias);
    out_.mov(x86::rdi, Imm(reinterpret_cast<std::uintptr_t>(kernel_.context)));
    out_.mov(x86::esi, step().detail);
    out_.lea(x86::rdx, place);
    out_.mov(x86::rax, Imm(reinterpret_cast<std::uintptr_t>(kernel_.function)));
    out_.vzeroupper();
    out_.call(x86::rax);
    addresses_.forget();
    out_.emit(sized(Inst::kIdVmovsd, Inst::kIdVmovups), operand(step().to), place);
  }

  void emit(const Step& step) {
    using namespace Inst;
    const int to = step.to;
    const auto [a, b, c] = step.in;
    switch (step.op) {
      case Op::add: return commuting(kIdVaddsd, kIdVaddpd);
      case Op::subtract: return binary(kIdVsubsd, kIdVsubpd);
      case Op::multiply: return commuting(kIdVmulsd, kIdVmulpd);
      case Op::divide: return binary(kIdVdivsd, kIdVdivpd);
      case Op::multiply_add:
        return fused(sized(kIdVfmadd132sd, kIdVfmadd132pd), sized(kIdVfmadd213sd, kIdVfmadd213pd),
                     sized(kIdVfmadd231sd, kIdVfmadd231pd));
      case Op::multiply_subtract:
        return fused(sized(kIdVfmsub132sd, kIdVfmsub132pd), sized(kIdVfmsub213sd, kIdVfmsub213pd),
                     sized(kIdVfmsub231sd, kIdVfmsub231pd));
      case Op::subtract_product:
        return fused(sized(kIdVfnmadd132sd, kIdVfnmadd132pd), sized(kIdVfnmadd213sd, kIdVfnmadd213pd),
                     sized(kIdVfnmadd231sd, kIdVfnmadd231pd));
      case Op::less: return compare(1);
      case Op::at_most: return compare(2);
      case Op::differs: return compare(4);
      case Op::ordered: return compare(7);
      case Op::select: return select(to, a, b, c);
      case Op::bit_and: return commuting(kIdVandpd, kIdVandpd);
      case Op::bit_xor: return commuting(kIdVxorpd, kIdVxorpd);
      case Op::larger: return binary(kIdVmaxsd, kIdVmaxpd);
      case Op::part: return part(to, a, step.detail);
      case Op::copy: return copy(to, a);
      case Op::alarm: return alarm(a);
      case Op::call: return call();
      case Op::sqrt:
        step.wide ? out_.emit(kIdVsqrtpd, operand(to), operand(a))
                  : out_.vsqrtsd(x86::xmm(to), x86::xmm(a), x86::xmm(a));
        break;
      case Op::shift: out_.emit(kIdVpsllq, operand(to), operand(a), Imm(step.detail)); break;
      case Op::pair: out_.vunpcklpd(x86::xmm(to), x86::xmm(a), x86::xmm(b)); break;
      case Op::join: out_.vinsertf128(x86::ymm(to), x86::ymm(a), x86::xmm(b), 1); break;
      case Op::store: out_.emit(sized(kIdVmovsd, kIdVmovups), memory(), operand(a)); break;
    }
  }

  const Plan& plan_;
  Kernel kernel_;
  bool avx512_;
  int now_ = 0;
  x86::Assembler out_;
  Addresses addresses_;
};

}  // namespace

Target target_of_width(int width) { return width == 8 ? Target{8, 32, true} : Target{4, 16, false}; }

std::optional<Target> native_target() {
  if (!tape::has_avx2()) return std::nullopt;
  return target_of_width(__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") ? 8 : 4);
}

std::vector<std::uint8_t> encode(const Plan& plan, Kernel kernel) {
  asmjit::CodeHolder code;
  code.init(asmjit::Environment::host());
  Failure failure(code);
  Encoder(plan, kernel, code).run();
  if (failure.seen) return {};
  const asmjit::CodeBuffer& bytes = text_of(code);
  return {bytes.data(), bytes.data() + bytes.size()};
}

}  // namespace appell::jit
