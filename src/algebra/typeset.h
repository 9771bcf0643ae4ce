// From an expansion's fractions to formulas.
#pragma once

#include "algebra/arrange.h"
#include "algebra/expansion.h"
#include "algebra/waves.h"

namespace appell::algebra {

/// Keeps the customary form unless the other is much shorter.
Formula prefer(const Formula& customary, const Formula& other);

class Typesetter {
 public:
  explicit Typesetter(Expansion& expansion) : expansion_(expansion) {}

  /// Spends the expansion's budget, and so may throw TooLong.
  Formula operator()(const Fraction& fraction);

 private:
  using Product = std::map<int, int>;  // of pieces
  using Sum = std::map<Product, Rational>;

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
  std::vector<Piece> pieces_;
  std::map<int, int> variables_, divisors_;
  std::map<std::pair<Frequency, Op>, std::pair<int, int>> waves_;
  std::map<WaveSum, WaveSum> shortened_;
};

}  // namespace appell::algebra
