// A tape as a WebAssembly function, with a local variable for each cell. The engine that runs it schedules it, and
// gives it registers. The numbers here are those of the WebAssembly Core Specification 2.0, chapter 5.
#include <emscripten.h>

#include <algorithm>
#include <bit>

#include "jit/machine_code.h"
#include "jit/routine.h"
#include "tape/kernels.h"

// clang-format off
EM_JS_DEPS(appell_jit, "$addFunction,$removeFunction")
/// Returns the function's place in the table, or 0 if the engine refuses it.
EM_JS(int, install_function, (const std::uint8_t* bytes, std::size_t count), {
  try {
    const module = new WebAssembly.Module(HEAPU8.subarray(bytes, bytes + count));
    return addFunction(new WebAssembly.Instance(module, {e: {m: wasmMemory, t: wasmTable}}).exports.f);
  } catch (error) {
    return 0;
  }
})
EM_JS(void, remove_function, (void* place), { removeFunction(place); })
// clang-format on

namespace appell::jit {
namespace {

using tape::Code;
using Bytes = std::vector<std::uint8_t>;

/// Engines take 50,000 locals in a function. A longer tape runs on the interpreter.
constexpr int most_locals = 49'000;

// clang-format off
enum Opcode : std::uint8_t {
  end = 0x0b, call_indirect = 0x11, choose = 0x1b, local_get = 0x20, local_set = 0x21, f64_load = 0x2b, f64_store = 0x39,
  i32_const = 0x41, f64_const = 0x44, f64_eq = 0x61, f64_ne = 0x62, f64_lt = 0x63, f64_le = 0x65, i32_add = 0x6a,
  i32_and = 0x71, f64_abs = 0x99, f64_neg = 0x9a, f64_sqrt = 0x9f, f64_add = 0xa0, f64_sub = 0xa1, f64_mul = 0xa2,
  f64_div = 0xa3, f64_from_i32 = 0xb7
};
// clang-format on
constexpr std::uint8_t i32 = 0x7f, f64 = 0x7c, function_type = 0x60, function_reference = 0x70;

/// The parameters of an `Entry` are the first locals.
enum Parameter : std::uint8_t { arguments_at, results_at, cells_at, parameter_count = 4 };
/// In the order of the module's types.
enum Signature : std::uint8_t { of_entry, of_function, of_sines, of_integrate };

/// LEB128. In its signed form, the top bit of the last byte is the sign.
void put_number(Bytes& bytes, std::int64_t value, bool is_signed = false) {
  constexpr int more = 0x80, low_bits = 0x7f, sign_bit = 0x40;
  while (true) {
    const auto byte = static_cast<std::uint8_t>(value & low_bits);
    value >>= 7;
    const bool is_last = value == (is_signed && (byte & sign_bit) != 0 ? -1 : 0);
    bytes.push_back(is_last ? byte : byte | more);
    if (is_last) return;
  }
}

void put_sized(Bytes& bytes, const Bytes& content) {
  put_number(bytes, std::ssize(content));
  bytes.insert(bytes.end(), content.begin(), content.end());
}

class FunctionWriter {
 public:
  FunctionWriter(const tape::Tape& tape, int stride) : tape_(tape), stride_(stride), is_set_(tape.cells) {
    body_.push_back(1);
    put_number(body_, tape.cells);
    body_.push_back(f64);
    for (int i = 0; i < isize(tape.inputs); ++i) load(arguments_at, tape.inputs[i] * stride, i);
    for (const tape::Instruction& instruction : tape.code) write(instruction);
    body_.insert(body_.end(), {i32_const, 0, end});  // no alarm, since the kernel of sines takes any angle
  }

  [[nodiscard]] const Bytes& body() const { return body_; }

 private:
  void put(Opcode opcode, std::int64_t number) {
    body_.push_back(opcode);
    put_number(body_, number, opcode == i32_const);
  }

  void constant(double value) {
    const auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof(double)>>(value);
    body_.push_back(f64_const);
    body_.insert(body_.end(), bytes.begin(), bytes.end());
  }

  void get(int cell) {
    is_set_[cell] || cell >= isize(tape_.image) ? put(local_get, parameter_count + cell) : constant(tape_.image[cell]);
  }

  void set(int cell) {
    put(local_set, parameter_count + cell);
    is_set_[cell] = true;
  }

  void access(Opcode opcode, int place) {
    constexpr int alignment_exponent = 3;
    put(opcode, alignment_exponent);
    put_number(body_, place * std::int64_t{sizeof(double)});
  }

  void load(Parameter area, int place, int cell) {
    put(local_get, area);
    access(f64_load, place);
    set(cell);
  }

  void store(Parameter area, int place, int cell) {
    put(local_get, area);
    get(cell);
    access(f64_store, place);
  }

  void pointer(const void* address) { put(i32_const, reinterpret_cast<std::intptr_t>(address)); }

  void address_of(int cell) {
    put(local_get, cells_at);
    put(i32_const, cell * std::int64_t{sizeof(double)});
    body_.push_back(i32_add);
  }

  template <class Function>
  void call(Function* function, Signature signature) {
    pointer(reinterpret_cast<const void*>(function));
    body_.insert(body_.end(), {call_indirect, signature, 0});
  }

  void apply(std::initializer_list<int> cells, std::initializer_list<std::uint8_t> opcodes) {
    for (const int cell : cells) get(cell);
    body_.insert(body_.end(), opcodes);
  }

  void write_sines(const tape::Instruction& instruction) {
    const auto& [code, to, first, count, unused] = instruction;
    for (int i = 0; i < count; ++i) store(cells_at, first + i, first + i);
    address_of(first);
    address_of(to);
    put(i32_const, count);
    call(tape::sines, of_sines);
    for (int i = 0; i < count; ++i) {
      for (const int cell : {to + i, to + tape::padded(count) + i}) load(cells_at, cell, cell);
    }
  }

  void write(const tape::Instruction& instruction) {
    const auto& [code, to, a, b, c] = instruction;
    switch (code) {
      case Code::add: apply({a, b}, {f64_add}); break;
      case Code::subtract: apply({a, b}, {f64_sub}); break;
      case Code::multiply: apply({a, b}, {f64_mul}); break;
      case Code::divide: apply({a, b}, {f64_div}); break;
      case Code::negate: apply({a}, {f64_neg}); break;
      case Code::sqrt: apply({a}, {f64_sqrt}); break;
      case Code::abs: apply({a}, {f64_abs}); break;
      case Code::multiply_add:
      case Code::multiply_subtract:
      case Code::subtract_product: throw std::logic_error("WebAssembly has no fused multiply-add");
      case Code::less: apply({a, b}, {f64_lt, f64_from_i32}); break;
      case Code::at_most: apply({a, b}, {f64_le, f64_from_i32}); break;
      case Code::differs: apply({a, b}, {f64_ne, f64_from_i32}); break;
      case Code::ordered:
        apply({a, a}, {f64_eq});
        apply({b, b}, {f64_eq, i32_and, f64_from_i32});
        break;
      case Code::select:
        apply({b, c, a}, {});
        constant(0);
        apply({}, {f64_ne, choose});
        break;
      case Code::call:
        apply({a, b}, {});
        put(i32_const, c);
        call(tape::call, of_function);
        break;
      case Code::table:
        apply({a, b}, {});
        pointer(&tape_.lookups[c]);
        call(tape::look_up, of_function);
        break;
      case Code::pass: get(a); break;
      case Code::sines: return write_sines(instruction);
      case Code::integrate:
        for (int i = 0; i < tape::argument_count(tape_.integrands[b]); ++i) store(cells_at, a + i, a + i);
        pointer(&tape_.integrands[b]);
        address_of(a);
        call(tape::integrate, of_integrate);
        break;
      case Code::output: return store(results_at, to * stride_, a);
    }
    set(to);
  }

  const tape::Tape& tape_;
  int stride_;
  std::vector<bool> is_set_;  // a cell that is not holds a constant
  Bytes body_;
};

/// It imports the program's memory as e.m and its table as e.t, and exports the one function as f.
Bytes module_of(const Bytes& body) {
  enum Section : std::uint8_t { types = 1, imports = 2, functions = 3, exports = 7, code = 10 };
  Bytes module = {0, 'a', 's', 'm', 1, 0, 0, 0};
  const auto add = [&](Section section, const Bytes& content) {
    module.push_back(section);
    put_sized(module, content);
  };
  // clang-format off
  add(types, {4, function_type, 4, i32, i32, i32, i32, 1, i32,
                 function_type, 3, f64, f64, i32, 1, f64,
                 function_type, 3, i32, i32, i32, 0,
                 function_type, 2, i32, i32, 1, f64});
  add(imports, {2, 1, 'e', 1, 'm', 2, 0, 0,
                   1, 'e', 1, 't', 1, function_reference, 0, 0});
  // clang-format on
  add(functions, {1, of_entry});
  add(exports, {1, 1, 'f', 0, 0});
  Bytes bodies = {1};
  put_sized(bodies, body);
  add(code, bodies);
  return module;
}

}  // namespace

bool available() { return true; }

bool may_execute() { return true; }

/// Lanes take their turns through the same scalar code.
std::shared_ptr<const MachineCode> MachineCode::generate(std::shared_ptr<const tape::Tape> tape, int lanes) {
  if (tape->cells > most_locals) return nullptr;
  const Bytes module = module_of(FunctionWriter(*tape, lanes).body());
  const int place = install_function(module.data(), module.size());
  if (place == 0) return nullptr;
  const auto code = std::make_shared<MachineCode>();
  code->memory_ = {reinterpret_cast<void*>(place), remove_function};  // NOLINT(performance-no-int-to-ptr)
  code->entry_ = reinterpret_cast<Entry>(code->memory_.get());
  code->lanes_ = lanes;
  code->cells_ = tape->cells;
  code->tape_ = std::move(tape);
  return code;
}

}  // namespace appell::jit
