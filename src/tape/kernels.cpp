#include "tape/kernels.h"

#include <cmath>

#include "algebra/expr.h"
#include "algebra/quadrature.h"
#include "tape/sines_avx2.h"

namespace appell::tape {

bool has_avx2() {
#ifdef __x86_64__
  static const bool has = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  return has;
#else
  return false;
#endif
}

bool fuses() {
#ifdef FP_FAST_FMA
  return true;
#else
  return has_avx2();
#endif
}

double call(double a, double b, int function) { return algebra::compute(static_cast<algebra::Op>(function), {a, b}); }

void sines(const double* angles, double* results, int count) {
#ifdef APPELL_SLEEF
  if (has_avx2()) return sines_avx2(angles, results, padded(count));
#endif
  for (int i = 0; i < count; ++i) {
    results[i] = std::sin(angles[i]);
    results[padded(count) + i] = std::cos(angles[i]);
  }
}

double integrate(const Tape* integrand, double* cells) {
  std::vector<double> own = integrand->image;
  own.resize(integrand->cells);
  const auto at = [&](double s) {
    double value = integrand->results[0];
    cells[0] = s;
    interpret(*integrand, cells, &value, own.data());
    return value;
  };
  return algebra::quadrature(at, cells[1], cells[2]);
}

}  // namespace appell::tape
