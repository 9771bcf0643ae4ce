#include <cmath>

#include "numerics/scatter.h"
#include "tape/kernels.h"

namespace appell::tape {
namespace {

/// `after` sees each instruction once it has run.
template <class After>
[[gnu::always_inline]] inline void run(const Tape& tape, const double* arguments, double* results, double* x,
                                       std::ptrdiff_t stride, After after) {
  for (int i = 0; i < isize(tape.inputs); ++i) x[i] = arguments[tape.inputs[i] * stride];
  for (const auto& [code, to, a, b, c] : tape.code) {
    switch (code) {
      case Code::add: x[to] = x[a] + x[b]; break;
      case Code::subtract: x[to] = x[a] - x[b]; break;
      case Code::multiply: x[to] = x[a] * x[b]; break;
      case Code::divide: x[to] = x[a] / x[b]; break;
      case Code::negate: x[to] = -x[a]; break;
      case Code::sqrt: x[to] = std::sqrt(x[a]); break;
      case Code::abs: x[to] = std::abs(x[a]); break;
      case Code::multiply_add: x[to] = __builtin_fma(x[a], x[b], x[c]); break;
      case Code::multiply_subtract: x[to] = __builtin_fma(x[a], x[b], -x[c]); break;
      case Code::subtract_product: x[to] = __builtin_fma(-x[a], x[b], x[c]); break;
      case Code::less: x[to] = x[a] < x[b] ? 1 : 0; break;
      case Code::at_most: x[to] = x[a] <= x[b] ? 1 : 0; break;
      case Code::differs: x[to] = x[a] != x[b] ? 1 : 0; break;
      case Code::ordered: x[to] = std::isunordered(x[a], x[b]) ? 0 : 1; break;
      case Code::select: x[to] = x[a] != 0 ? x[b] : x[c]; break;
      case Code::call: x[to] = call(x[a], x[b], c); break;
      case Code::table: x[to] = look_up(x[a], x[b], &tape.lookups[c]); break;
      case Code::pass: x[to] = x[a]; break;
      case Code::sines: sines(x + a, x + to, b); break;
      case Code::integrate: x[to] = integrate(&tape.integrands[b], x + a); break;
      case Code::output: results[to * stride] = x[a]; break;
    }
    after(code, to);
  }
}

#ifdef __x86_64__
[[gnu::target("fma")]] void run_with_fma(const Tape& tape, const double* arguments, double* results, double* cells,
                                         std::ptrdiff_t stride) {
  run(tape, arguments, results, cells, stride, [](Code, int) {});
}
#endif

}  // namespace

void interpret(const Tape& tape, const double* arguments, double* results, double* cells, std::ptrdiff_t stride) {
#ifdef __x86_64__
  if (has_avx2()) return run_with_fma(tape, arguments, results, cells, stride);
#endif
  run(tape, arguments, results, cells, stride, [](Code, int) {});
}

void interpret_disturbed(const Tape& tape, const double* arguments, double* results, double* cells, int seed) {
  constexpr double of_arithmetic = 1e-15, of_quadrature = 1e-13;
  run(tape, arguments, results, cells, 1, [&](Code code, int to) {
    const bool is_exact = code == Code::negate || code == Code::abs || (code >= Code::less && code <= Code::select) ||
                          code == Code::pass || code == Code::output;
    if (!is_exact)
      cells[to] *=
          1 + (code == Code::integrate ? of_quadrature : of_arithmetic) * (2 * numerics::scatter(seed, to) - 1);
  });
}

}  // namespace appell::tape
