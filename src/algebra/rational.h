// Exact fractions of any size, up to the language's limit of digits.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace appell::algebra {

class Rational {
 public:
  Rational() = default;
  Rational(long numerator, long denominator = 1);  // NOLINT(google-explicit-constructor): integers are rationals
  Rational(const Rational& other);
  Rational(Rational&& other) noexcept;
  Rational& operator=(Rational other) noexcept;
  ~Rational();

  /// Reads `12`, `0.5` or `1e-3` exactly.
  static Rational from_decimal(std::string_view text);

  [[nodiscard]] int sign() const;
  [[nodiscard]] bool is_integer() const { return denominator_ == 1; }
  [[nodiscard]] std::optional<long> to_long() const;
  [[nodiscard]] double to_double() const;
  [[nodiscard]] Rational numerator() const;
  [[nodiscard]] Rational denominator() const;
  [[nodiscard]] Rational abs() const { return sign() < 0 ? -*this : *this; }
  [[nodiscard]] Rational floor() const;
  [[nodiscard]] Rational pow(long exponent) const;
  [[nodiscard]] std::optional<Rational> sqrt() const;
  /// The magnitude's digits, as `12`, `0.35` or `2e-9`, if they end.
  [[nodiscard]] std::optional<std::string> decimal() const;
  [[nodiscard]] std::size_t hash() const;
  /// Throws past the limit of digits.
  void check_size() const;

  Rational operator-() const;
  friend Rational operator+(const Rational& a, const Rational& b);
  friend Rational operator-(const Rational& a, const Rational& b);
  friend Rational operator*(const Rational& a, const Rational& b);
  friend Rational operator/(const Rational& a, const Rational& b);
  friend bool operator==(const Rational& a, const Rational& b);
  friend bool operator<(const Rational& a, const Rational& b);
  /// The greatest number of which both are integer multiples.
  friend Rational gcd(const Rational& a, const Rational& b);

 private:
  long numerator_ = 0, denominator_ = 1;  // FLINT's words: a small value, or a tagged pointer
};

}  // namespace appell::algebra
