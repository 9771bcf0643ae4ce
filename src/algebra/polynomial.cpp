#include "algebra/polynomial.h"

#include <algorithm>

#include "algebra/flint.h"

namespace appell::algebra {

struct Polynomial::Ring::Context {
  fmpq_mpoly_ctx_t flint;
  int variables;
};

Polynomial::Ring::Ring(int variables) : context_(std::make_unique<Context>()) {
  context_->variables = std::max(variables, 1);
  fmpq_mpoly_ctx_init(context_->flint, context_->variables, ORD_LEX);
}

Polynomial::Ring::~Ring() { fmpq_mpoly_ctx_clear(context_->flint); }

struct Polynomial::Data {
  explicit Data(const Ring& of) : ring(of), context(of.context_->flint), variables(of.context_->variables) {
    fmpq_mpoly_init(value, context);
  }
  Data(const Data&) = delete;
  Data& operator=(const Data&) = delete;
  ~Data() { fmpq_mpoly_clear(value, context); }

  const Ring& ring;
  fmpq_mpoly_ctx_struct* context;
  int variables;
  fmpq_mpoly_t value{};
};

Polynomial::Polynomial(const Ring& ring) : data_(std::make_shared<Data>(ring)) {}

Polynomial::Polynomial(const Ring& ring, const Terms& terms) : Polynomial(ring) {
  std::vector<ulong> exponents(data_->variables);
  for (const Term& term : terms) {
    std::fill(exponents.begin(), exponents.end(), 0);
    for (const auto& [variable, exponent] : term.powers) exponents[variable] = exponent;
    fmpq_mpoly_push_term_fmpq_ui(data_->value, raw(term.coefficient), exponents.data(), data_->context);
  }
  fmpq_mpoly_sort_terms(data_->value, data_->context);
  fmpq_mpoly_combine_like_terms(data_->value, data_->context);
}

int Polynomial::length() const { return static_cast<int>(fmpq_mpoly_length(data_->value, data_->context)); }

bool Polynomial::is_constant() const { return fmpq_mpoly_is_fmpq(data_->value, data_->context) != 0; }

Terms Polynomial::terms() const {
  Terms terms(length());
  std::vector<slong> exponents(data_->variables);
  for (int i = 0; i < length(); ++i) {
    fmpq_mpoly_get_term_coeff_fmpq(raw(terms[i].coefficient), data_->value, i, data_->context);
    fmpq_mpoly_get_term_exp_si(exponents.data(), data_->value, i, data_->context);
    for (int variable = 0; variable < data_->variables; ++variable) {
      if (exponents[variable] != 0) terms[i].powers.emplace_back(variable, exponents[variable]);
    }
  }
  return terms;
}

std::vector<long> Polynomial::degrees() const {
  std::vector<long> degrees(data_->variables);
  fmpq_mpoly_degrees_si(degrees.data(), data_->value, data_->context);
  return degrees;
}

Polynomial Polynomial::scaled(const Rational& factor) const {
  Polynomial result(data_->ring);
  fmpq_mpoly_scalar_mul_fmpq(result.data_->value, data_->value, raw(factor), data_->context);
  return result;
}

Polynomial Polynomial::remainder(const Polynomial& divisor) const {
  Polynomial quotient(data_->ring), result(data_->ring);
  fmpq_mpoly_divrem(quotient.data_->value, result.data_->value, data_->value, divisor.data_->value, data_->context);
  return result;
}

std::optional<Polynomial> Polynomial::divided(const Polynomial& divisor) const {
  Polynomial result(data_->ring);
  if (fmpq_mpoly_divides(result.data_->value, data_->value, divisor.data_->value, data_->context) == 0) {
    return std::nullopt;
  }
  return result;
}

Polynomial::Factors Polynomial::factor() const {
  Factors factors{1, {}};
  fmpq_mpoly_factor_t found;
  fmpq_mpoly_factor_init(found, data_->context);
  if (fmpq_mpoly_factor(found, data_->value, data_->context) == 0) {
    factors.powers.emplace_back(*this, 1);
  } else {
    fmpq_mpoly_factor_make_integral(found, data_->context);
    fmpq_set(raw(factors.constant), found->constant);
    for (slong i = 0; i < found->num; ++i) {
      Polynomial base(data_->ring);
      fmpq_mpoly_swap(base.data_->value, found->poly + i, data_->context);
      factors.powers.emplace_back(base, fmpz_get_si(found->exp + i));
    }
  }
  fmpq_mpoly_factor_clear(found, data_->context);
  return factors;
}

Polynomial operator+(const Polynomial& a, const Polynomial& b) {
  Polynomial result(a.data_->ring);
  fmpq_mpoly_add(result.data_->value, a.data_->value, b.data_->value, a.data_->context);
  return result;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial result(a.data_->ring);
  fmpq_mpoly_mul(result.data_->value, a.data_->value, b.data_->value, a.data_->context);
  return result;
}

bool operator==(const Polynomial& a, const Polynomial& b) {
  return fmpq_mpoly_equal(a.data_->value, b.data_->value, a.data_->context) != 0;
}

}  // namespace appell::algebra
