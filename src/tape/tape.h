// A straight-line program over numbered cells, each written once.
#pragma once

#include <memory>
#include <vector>

#include "algebra/expr.h"

namespace appell::tape {

using algebra::isize;

enum class Code : std::uint8_t {
  // clang-format off
  add, subtract, multiply, divide, negate, sqrt, abs,
  multiply_add,       ///< a*b + c, rounded once
  multiply_subtract,  ///< a*b - c
  subtract_product,   ///< c - a*b
  less, at_most, differs, ordered,  ///< comparisons of a and b; only `select` may read the result
  select,     ///< b where a holds, else c
  call,       ///< the algebra's function number c, of a and b
  table,      ///< kernel: lookup number c, at a, on the stretch b
  pass,       ///< copies a into a cell that a kernel reads
  sines,      ///< kernel: the b cells from a on give sines from `to` on, then cosines; see `padded`
  integrate,  ///< kernel: integral number b, of the cells from a on
  output,     ///< writes a to result number `to`
  // clang-format on
};

struct Instruction {
  Code code = Code::add;
  int to = 0, a = 0, b = 0, c = 0;
};

/// How many of a, b and c are cells that the instruction reads as operands.
int operand_count(Code code);

/// The cells of sines come in fours.
constexpr int padded(int count) { return (count + 3) / 4 * 4; }

/// The cells are the inputs, then constants and kernels' cells, then temporaries.
struct Tape {
  std::vector<int> inputs;      ///< for each input cell, its place among the arguments
  std::vector<double> image;    ///< the first values of all cells but the temporaries
  int cells = 0;                ///< with the temporaries
  std::vector<double> results;  ///< the results' first values: constant ones are never written again
  std::vector<Instruction> code;
  /// The integrand of each integral. Its arguments are the kernel's cells: the variable, the two ends, and the rest.
  std::vector<Tape> integrands;
  /// The tables that it reads, as plain data (algebra/table.h).
  std::vector<algebra::Lookup> lookups;
  /// Of an integrand: the table that takes each further result as its argument. The range is cut at their knots.
  std::vector<std::shared_ptr<const algebra::Table>> cutters;
  /// Of an integrand, on the same arguments: its `resolution_tests` (algebra/integrand.h), if it has any.
  std::shared_ptr<const Tape> tests;

  /// Arithmetic operations and functions. A fused multiply and add are two.
  [[nodiscard]] int operations() const;
};

/// Runs a tape. `cells` starts as the image, filled up to `tape.cells`. This is the reference for the machine code.
/// Arguments lie `stride` apart, and so do results.
void interpret(const Tape& tape, const double* arguments, double* results, double* cells, std::ptrdiff_t stride = 1);

/// The same, with other rounding errors: each result is off by a few units in its last place, as the seed decides.
void interpret_disturbed(const Tape& tape, const double* arguments, double* results, double* cells, int seed);

}  // namespace appell::tape
