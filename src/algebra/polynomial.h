// Polynomials in many variables over the rationals, on FLINT. Monomials are ordered lexicographically.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "algebra/rational.h"

namespace appell::algebra {

/// (variable, exponent) pairs, by rising variable, with no exponent 0.
using Powers = std::vector<std::pair<int, int>>;

struct Term {
  Rational coefficient;
  Powers powers;
};
using Terms = std::vector<Term>;

class Polynomial {
 public:
  /// The variables. It must outlive its polynomials.
  class Ring {
   public:
    explicit Ring(int variables);
    Ring(const Ring&) = delete;
    Ring& operator=(const Ring&) = delete;
    ~Ring();

   private:
    friend class Polynomial;
    struct Context;
    std::unique_ptr<Context> context_;
  };

  /// An empty place: only assignment may follow.
  Polynomial() = default;
  Polynomial(const Ring& ring, const Terms& terms);

  [[nodiscard]] int length() const;
  [[nodiscard]] bool is_constant() const;
  [[nodiscard]] Terms terms() const;
  /// The degree in each variable; -1 for the polynomial 0.
  [[nodiscard]] std::vector<long> degrees() const;
  [[nodiscard]] Polynomial scaled(const Rational& factor) const;
  [[nodiscard]] Polynomial remainder(const Polynomial& divisor) const;
  /// The quotient, if the division is exact.
  [[nodiscard]] std::optional<Polynomial> divided(const Polynomial& divisor) const;

  struct Factors {
    Rational constant;
    std::vector<std::pair<Polynomial, int>> powers;  ///< irreducible, with integer coefficients, the first positive
  };
  [[nodiscard]] Factors factor() const;

  friend Polynomial operator+(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend bool operator==(const Polynomial& a, const Polynomial& b);

 private:
  struct Data;
  explicit Polynomial(const Ring& ring);
  std::shared_ptr<Data> data_;  // never changed once built
};

}  // namespace appell::algebra
