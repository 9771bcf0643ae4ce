#include "algebra/rational.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "algebra/caches.h"
#include "algebra/flint.h"
#include "appell/error.h"

namespace appell::algebra {
namespace {

constexpr long max_digits = 10000;
constexpr long max_bits = 33220;  // of a number of max_digits digits

[[noreturn]] void too_long() {
  throw Error("an exact number is past the limit of 10,000 digits", "use a smaller power, or rescale the units");
}

long bits(const Rational& x) {
  return static_cast<long>(std::max(fmpz_bits(fmpq_numref(raw(x))), fmpz_bits(fmpq_denref(raw(x)))));
}

template <class Operation>
Rational combine(Operation operation, const Rational& a, const Rational& b) {
  Rational result;
  operation(raw(result), raw(a), raw(b));
  return result;
}

}  // namespace

Rational::Rational(long numerator, long denominator) {
  fmpz_set_si(&numerator_, numerator);
  if (denominator == 1) return;
  fmpz_set_si(&denominator_, denominator);
  fmpq_canonicalise(raw(*this));
}

Rational::Rational(const Rational& other) { fmpq_set(raw(*this), raw(other)); }

Rational::Rational(Rational&& other) noexcept
    : numerator_(std::exchange(other.numerator_, 0)), denominator_(std::exchange(other.denominator_, 1)) {}

Rational& Rational::operator=(Rational other) noexcept {
  std::swap(numerator_, other.numerator_);
  std::swap(denominator_, other.denominator_);
  return *this;
}

Rational::~Rational() { fmpq_clear(raw(*this)); }

Rational Rational::from_decimal(std::string_view text) {
  const std::size_t mark = text.find_first_of("eE");
  std::string digits(text.substr(0, mark));
  long exponent = 0;
  if (mark != std::string_view::npos) exponent = std::strtol(std::string(text.substr(mark + 1)).c_str(), nullptr, 10);
  if (std::ssize(digits) > max_digits || exponent > max_digits || exponent < -max_digits) too_long();
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    exponent -= static_cast<long>(digits.size() - point - 1);
    digits.erase(point, 1);
  }
  Rational whole;
  fmpz_set_str(&whole.numerator_, digits.c_str(), 10);
  return whole * Rational(10).pow(exponent);
}

int Rational::sign() const { return fmpq_sgn(raw(*this)); }

std::optional<long> Rational::to_long() const {
  if (!is_integer() || bits(*this) >= std::numeric_limits<long>::digits) return std::nullopt;
  return fmpz_get_si(&numerator_);
}

double Rational::to_double() const {
  if (bits(*this) <= 53) return fmpz_get_d(&numerator_) / fmpz_get_d(&denominator_);
  // FLINT truncates, so go through forty digits, which strtod rounds to nearest and lets overflow to infinity.
  const long shift = 40 + static_cast<long>(fmpz_sizeinbase(&denominator_, 10));
  Rational scaled = 10;
  fmpz_pow_ui(&scaled.numerator_, &scaled.numerator_, shift);
  fmpz_mul(&scaled.numerator_, &scaled.numerator_, &numerator_);
  fmpz_tdiv_q(&scaled.numerator_, &scaled.numerator_, &denominator_);
  std::string digits(fmpz_sizeinbase(&scaled.numerator_, 10) + 2, '\0');
  const std::string text = fmpz_get_str(digits.data(), 10, &scaled.numerator_);
  return std::strtod((text + "e-" + std::to_string(shift)).c_str(), nullptr);
}

Rational Rational::numerator() const {
  Rational result;
  fmpz_set(&result.numerator_, &numerator_);
  return result;
}

Rational Rational::denominator() const {
  Rational result;
  fmpz_set(&result.numerator_, &denominator_);
  return result;
}

Rational Rational::floor() const {
  Rational result;
  fmpz_fdiv_q(&result.numerator_, &numerator_, &denominator_);
  return result;
}

Rational Rational::pow(long exponent) const {
  if (static_cast<double>(bits(*this) - 1) * std::abs(static_cast<double>(exponent)) > max_bits) too_long();
  Rational result;
  fmpq_pow_si(raw(result), raw(*this), exponent);
  return result;
}

std::optional<Rational> Rational::sqrt() const {
  if (sign() < 0 || fmpz_is_square(&numerator_) == 0 || fmpz_is_square(&denominator_) == 0) return std::nullopt;
  Rational result;
  fmpz_sqrt(&result.numerator_, &numerator_);
  fmpz_sqrt(&result.denominator_, &denominator_);
  return result;
}

std::optional<std::string> Rational::decimal() const {
  Rational rest = denominator();
  const fmpz two = 2, five = 5;
  const long twos = fmpz_remove(&rest.numerator_, &rest.numerator_, &two);
  const long places = std::max(twos, fmpz_remove(&rest.numerator_, &rest.numerator_, &five));
  if (rest != 1) return std::nullopt;
  Rational whole = 10;
  fmpz_pow_ui(&whole.numerator_, &whole.numerator_, places);
  whole = whole * abs();
  std::string buffer(fmpz_sizeinbase(&whole.numerator_, 10) + 2, '\0');
  std::string digits = fmpz_get_str(buffer.data(), 10, &whole.numerator_);
  if (places == 0) return digits;
  const long zeros = places - std::ssize(digits);
  if (zeros < 0) return digits.insert(-zeros, ".");
  if (zeros < 4) return "0." + std::string(zeros, '0') + digits;
  if (digits.size() > 1) digits.insert(1, ".");
  return digits + "e-" + std::to_string(zeros + 1);
}

std::size_t Rational::hash() const {
  constexpr unsigned long prime = 4'294'967'291;
  if (!COEFF_IS_MPZ(numerator_) && !COEFF_IS_MPZ(denominator_)) {
    return static_cast<std::size_t>(numerator_) * 1000003 + denominator_;
  }
  return fmpz_fdiv_ui(&numerator_, prime) * 1000003 + fmpz_fdiv_ui(&denominator_, prime);
}

void Rational::check_size() const {
  if (bits(*this) > max_bits) too_long();
}

Rational Rational::operator-() const {
  Rational result;
  fmpq_neg(raw(result), raw(*this));
  return result;
}

void free_thread_caches() { flint_cleanup(); }

Rational operator+(const Rational& a, const Rational& b) { return combine(fmpq_add, a, b); }
Rational operator-(const Rational& a, const Rational& b) { return combine(fmpq_sub, a, b); }
Rational operator*(const Rational& a, const Rational& b) { return combine(fmpq_mul, a, b); }
Rational operator/(const Rational& a, const Rational& b) { return combine(fmpq_div, a, b); }
Rational gcd(const Rational& a, const Rational& b) { return combine(fmpq_gcd, a, b); }
bool operator==(const Rational& a, const Rational& b) { return fmpq_equal(raw(a), raw(b)) != 0; }
bool operator<(const Rational& a, const Rational& b) { return fmpq_cmp(raw(a), raw(b)) < 0; }

}  // namespace appell::algebra
