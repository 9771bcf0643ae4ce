// Builds expressions, with local simplification only: numbers fold, zeros and ones vanish, signs float outward.
#pragma once

#include <optional>
#include <string_view>

#include "algebra/graph.h"

namespace appell::algebra {

inline Expr number(const Rational& value) { return Graph::current().number(value); }
inline Expr real(double value) { return Graph::current().real(value); }
inline Expr pi() { return Graph::current().intern(Op::pi, {}); }
/// The symbol with `count` more primes.
Expr prime(Expr symbol, int count = 1);

Expr operator-(Expr a);
Expr operator+(Expr a, Expr b);
Expr operator-(Expr a, Expr b);
Expr operator*(Expr a, Expr b);
Expr operator/(Expr a, Expr b);
inline Expr& operator+=(Expr& a, Expr b) { return a = a + b; }
inline Expr& operator-=(Expr& a, Expr b) { return a = a - b; }
Expr pow(Expr base, Expr exponent);

/// Any operation but a leaf, from its arguments.
Expr make(Op op, const std::array<Expr, 4>& args);

inline Expr sin(Expr a) { return make(Op::sin, {a}); }
inline Expr cos(Expr a) { return make(Op::cos, {a}); }
inline Expr sqrt(Expr a) { return make(Op::sqrt, {a}); }
inline Expr exp(Expr a) { return make(Op::exp, {a}); }
inline Expr floor(Expr a) { return make(Op::floor, {a}); }
inline Expr ratio(Expr a, Expr b) { return make(Op::ratio, {a, b}); }
inline Expr if_less(Expr a, Expr b, Expr x, Expr y) { return make(Op::if_less, {a, b, x, y}); }
Expr dot(const Exprs& a, const Exprs& b);
/// What changes sign where a switch switches.
inline Expr gap_of(Expr a_switch) { return a_switch.arg(0) - a_switch.arg(1); }

/// What a table's node reads. Its stretch is 0, for wherever x is, until a solver puts a datum there to hold it.
struct Lookup {
  std::shared_ptr<const Table> table;
  int order = 0;

  static Lookup of(const Node& node);
};

/// The value of an expression that is an exact integer of ordinary size.
std::optional<long> as_integer(Expr e);

int arity(Op op);
/// A function's name in the language, and the reverse for the scalar functions that a model may call.
std::string_view function_name(Op op);
std::optional<Op> function_named(std::string_view name);
/// The numeric meaning of any operation but a leaf, an integral or a table. A NaN in a comparison is passed on.
double compute(Op op, const std::array<double, 4>& args);

}  // namespace appell::algebra
