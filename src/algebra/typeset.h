// From an expansion's fractions to formulas.
#pragma once

#include <set>

#include "algebra/arrange.h"
#include "algebra/expansion.h"
#include "algebra/waves.h"

namespace appell::algebra {

/// Keeps the customary form unless the other is much shorter.
Formula prefer(const Formula& customary, const Formula& other);

class Typesetter {
 public:
  /// One that `groups` also looks for factored coefficients and for squares, which takes several times as long.
  Typesetter(Expansion& expansion, bool groups) : expansion_(expansion), groups_(groups) {}

  /// Spends the expansion's budget, and so may throw TooLong.
  Formula operator()(const Fraction& fraction) { return formula_of(fraction, true); }

 private:
  using Product = std::map<int, int>;  // of pieces
  using Sum = std::map<Product, Rational>;

  /// A formula that is not `whole` is a part of another, and is as short as can be.
  Formula formula_of(const Fraction& fraction, bool whole);
  Formula ungrouped(const Fraction& fraction, const Terms& terms);
  /// The terms that a sum divides, and then the others, as a Hamiltonian's potential. Null unless there are both.
  Formula quotient_and_rest(Terms terms);
  [[nodiscard]] bool is_inertial(const Terms& terms) const;
  [[nodiscard]] Tier tier_of(const Polynomial& polynomial) const;

  // Grouping, in grouping.cpp.
  std::vector<Formula> groupings(const Fraction& fraction, const Terms& terms);
  /// One product, with a piece for each factor that is a sum.
  Terms factored(const Fraction& fraction);
  Term bracket(const Polynomial& sum);
  Term bracket_of(Formula sum, Tier tier);
  /// A product for each coefficient of the variables that `is_key` picks; those with like coefficients are one.
  Terms by_coefficients(const Fraction& fraction, const std::function<bool(int variable)>& is_key);
  /// With squares completed, for as long as that leaves fewer terms.
  Terms by_squares(Fraction fraction);

  int add_piece(Piece piece);
  int variable_piece(int variable);
  int divisor_piece(int divisor);
  /// The piece of a sine, cosine or tangent, and its sign once the angle leads with a plus.
  std::pair<int, int> wave_piece(const Frequency& frequency, Op op);
  [[nodiscard]] std::optional<Wave> wave_of(int variable) const;
  [[nodiscard]] bool is_monomial(int divisor) const { return expansion_.divisor(divisor).length() == 1; }

  void add_waves(Sum& sum, const Product& rest, const WaveProduct& waves, Rational k);
  void add_terms(Sum& sum, const Fraction& fraction);
  /// With `by_motion`, the coefficient of each product of rates cancels against the denominator on its own.
  Terms terms_of(const Fraction& fraction, bool by_motion);

  Expansion& expansion_;
  bool groups_;
  std::vector<std::pair<Polynomial, Term>> brackets_;
  std::vector<Piece> pieces_;
  std::map<int, int> variables_, divisors_;
  std::set<int> opposed_;  ///< the divisors whose pieces are their negatives, so as to lead with a plus
  std::map<std::pair<Frequency, Op>, std::pair<int, int>> waves_;
  std::map<WaveSum, WaveSum> shortened_;
};

}  // namespace appell::algebra
