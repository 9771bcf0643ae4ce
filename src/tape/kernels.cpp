#include "tape/kernels.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "algebra/expr.h"
#include "algebra/quadrature.h"
#include "algebra/table.h"
#include "tape/sines.h"

namespace appell::tape {
namespace {

struct Doubles {
  static std::uint64_t bits(double a) { return std::bit_cast<std::uint64_t>(a); }
  static double constant(double a) { return a; }
  static double add(double a, double b) { return a + b; }
  static double multiply(double a, double b) { return a * b; }
  static double multiply_add(double a, double b, double c) { return __builtin_fma(a, b, c); }
  static double select(double a, double b, double c) { return std::signbit(a) ? b : c; }
  static double bit_and(double a, double b) { return std::bit_cast<double>(bits(a) & bits(b)); }
  static double bit_xor(double a, double b) { return std::bit_cast<double>(bits(a) ^ bits(b)); }
  static double shift(double a, int places) { return std::bit_cast<double>(bits(a) << places); }
};

#ifdef __x86_64__
[[gnu::target("fma")]]
#endif
std::pair<double, double>
fused_sine_and_cosine(double x) {
  Doubles arithmetic;
  return sine_and_cosine(arithmetic, x);
}

}  // namespace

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

double look_up(double x, double stretch, const algebra::Lookup* lookup) {
  return lookup->table->at(x, lookup->order, stretch);
}

void sines(const double* angles, double* results, int count) {
  for (int i = 0; i < count; ++i) {
    const double x = angles[i];
    std::tie(results[i], results[padded(count) + i]) =
        fuses() && std::abs(x) <= largest_angle ? fused_sine_and_cosine(x) : std::pair(std::sin(x), std::cos(x));
  }
}

int argument_count(const Tape& integrand) {
  int count = 3;
  for (const int place : integrand.inputs) count = std::max(count, place + 1);
  return count;
}

double integrate(const Tape* integrand, double* cells) {
  std::vector<double> own = integrand->image;
  own.resize(integrand->cells);
  std::vector<double> results = integrand->results, cuts;
  const auto result = [&](int which) {
    return [&, which](double s) {
      cells[0] = s;
      interpret(*integrand, cells, results.data(), own.data());
      return results[which];
    };
  };
  const double from = cells[1], to = cells[2];
  for (int i = 0; i < isize(integrand->cutters); ++i)
    integrand->cutters[i]->add_crossings(result(i + 1), from, to, cuts);
  const Tape* tests = integrand->tests.get();
  if (tests == nullptr) return algebra::quadrature(result(0), from, to, std::move(cuts));

  // The tests find a panel's half width in the cell of the first end.
  std::vector<double> test_cells = tests->image, excesses = tests->results;
  test_cells.resize(tests->cells);
  const double sum = algebra::quadrature(result(0), from, to, std::move(cuts), [&](double middle, double half_width) {
    cells[0] = middle;
    cells[1] = half_width;
    interpret(*tests, cells, excesses.data(), test_cells.data());
    return std::ranges::any_of(excesses, [](double excess) { return excess > 0; });
  });
  cells[1] = from;
  return sum;
}

}  // namespace appell::tape
