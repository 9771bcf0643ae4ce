// Expands and cancels: the graph as quotients of polynomials.
//
// The variables are the symbols, a pair s, c for each angle of the basis, and an atom for each other function.
// Products are reduced by s² = 1 − c², by (√x)² = x and their like. That ring has no unique factorization, so a
// denominator is kept as a list of factors, and a factor is cancelled by way of its conjugate (s → −s).
#pragma once

#include "algebra/angles.h"
#include "algebra/polynomial.h"
#include "algebra/traverse.h"

namespace appell::algebra {

struct Fraction {
  Polynomial above;
  std::map<int, int> below;  ///< the power of each of the expansion's divisors

  friend bool operator==(const Fraction&, const Fraction&) = default;
};

/// Thrown where expanding would take too long. The same call always gives up at the same point.
struct TooLong : std::exception {};

class Expansion {
 public:
  struct Variable {
    Expr node;                   ///< a symbol, pi, or the function that an atom stands for
    std::vector<Fraction> args;  ///< of an atom
    int angle = -1;              ///< of an s or c, its place in the basis
    bool sine = false;
    std::optional<Polynomial> square;  ///< what its square reduces to
    std::optional<Polynomial> scale;   ///< the root of a fraction is multiplied by this, so that its square is whole
  };

  /// Prepares for these expressions and all their parts. `budget` counts products of terms.
  Expansion(const Exprs& roots, long budget, AngleBasis::Of angles = AngleBasis::Of::sums);

  Fraction operator()(Expr root);
  /// Divides out what it can of the denominator.
  Fraction cancel(Fraction fraction);
  /// Among them a sine stands squared for 1 − cos²; and, `with_roots`, a root for its radicand.
  Polynomial::Factors factors(Polynomial whole, bool with_roots = true);
  Polynomial multiply(const Polynomial& a, const Polynomial& b);
  /// The quotient, if the division is exact.
  std::optional<Polynomial> divide(Polynomial above, Polynomial below);

  /// Counts work done on the expansion's results against its budget.
  void spend(long work);
  void grant(long work) { budget_ += work; }
  void set_budget(long work) { budget_ = work; }

  [[nodiscard]] Polynomial polynomial(const Terms& terms) const { return {*ring_, terms}; }
  [[nodiscard]] const Variable& variable(int index) const { return variables_[index]; }
  /// The highest tier that a variable reads.
  [[nodiscard]] Tier tier(int variable) const;
  [[nodiscard]] const Polynomial& divisor(int index) const { return divisors_[index]; }
  [[nodiscard]] const AngleBasis& angles() const { return *angles_; }

 private:
  [[nodiscard]] Polynomial constant(const Rational& value) const { return polynomial({{value, {}}}); }
  [[nodiscard]] Polynomial monomial(int index, int n = 1) const { return polynomial({{1, {{index, n}}}}); }
  int divisor_index(const Polynomial& factor);

  Fraction add(const Fraction& a, const Fraction& b);
  Fraction multiply(const Fraction& a, const Fraction& b);
  Fraction power(const Fraction& base, long exponent);
  Fraction invert(const Fraction& fraction);
  Fraction reciprocal(Expr e, int depth = 0);
  Fraction root(const Fraction& radicand, Expr node);
  int atom(Expr node, std::vector<Fraction> args, std::optional<Polynomial> square = std::nullopt);
  std::pair<Fraction, Fraction> sine_and_cosine(Expr angle);
  Fraction expand(Expr e, const Node& node);

  long budget_;
  std::unique_ptr<Polynomial::Ring> ring_;
  std::optional<AngleBasis> angles_;
  std::vector<Variable> variables_;  // atoms, newest first; then each s; then each c; then the symbols
  int first_atom_ = 0, first_sine_ = 0;
  std::map<Expr, int> symbols_;
  std::vector<Polynomial> divisors_;
  Memo<Fraction> fractions_, reciprocals_;
  Memo<bool> too_long_;
};

}  // namespace appell::algebra
