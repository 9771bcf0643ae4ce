#include "algebra/inexact.h"

#include <fmt/core.h>

#include <cmath>
#include <map>

namespace appell::algebra {
namespace {

using Kind = FormulaNode::Kind;

/// A number is taken for a fraction with a denominator up to the first, if it is that to within the second.
constexpr long most_denominator = 2000;
constexpr double fraction_rounding = 1e-12;

/// By its continued fraction.
std::optional<Rational> simple_fraction(double size) {
  std::array<double, 2> above = {1, 0}, below = {0, 1};
  double rest = size;
  while (rest < 1 / fraction_rounding) {
    above = {std::floor(rest) * above[0] + above[1], above[0]};
    below = {std::floor(rest) * below[0] + below[1], below[0]};
    if (above[0] > most_denominator || below[0] > most_denominator) break;
    if (std::abs(above[0] / below[0] - size) <= fraction_rounding * size)
      return Rational(std::lround(above[0]), std::lround(below[0]));
    rest = 1 / (rest - std::floor(rest));
  }
  return std::nullopt;
}

Rational rounded(const Rational& value) {
  const double size = std::abs(value.to_double());
  if (value.denominator() < 1'000'000 || !std::isnormal(size)) return value;
  return simple_fraction(size).value_or(Rational::from_decimal(fmt::format("{:.11g}", size))) * value.sign();
}

Formula merged_sum(const std::vector<Formula>& parts) {
  std::vector<std::pair<Rational, std::vector<Factor>>> terms;
  std::map<std::string, std::size_t> places;
  for (const Formula& part : parts) {
    const Formula term = with_numbers_merged(part);
    const std::vector<Factor> factors = term->kind == Kind::product ? term->factors : std::vector<Factor>{{term}};
    const auto [place, fresh] = places.try_emplace(to_text(product_formula(1, factors)), terms.size());
    if (fresh) terms.emplace_back(0, factors);
    terms[place->second].first = terms[place->second].first + term->coefficient;
  }
  std::vector<Formula> sum;
  sum.reserve(terms.size());
  for (const auto& [coefficient, factors] : terms) sum.push_back(product_formula(rounded(coefficient), factors));
  return sum_formula(sum);
}

}  // namespace

Formula with_numbers_merged(const Formula& formula) {
  if (formula->kind == Kind::sum) return merged_sum(formula->parts);
  if (formula->kind == Kind::call) {
    auto call = std::make_shared<FormulaNode>(*formula);
    for (Formula& argument : call->parts) argument = with_numbers_merged(argument);
    return call;
  }
  if (formula->kind != Kind::product) return formula;
  std::vector<Factor> factors = formula->factors;
  for (Factor& factor : factors) factor.base = with_numbers_merged(factor.base);
  const Formula product = product_formula(formula->coefficient, factors);
  return product->kind == Kind::product ? product_formula(rounded(product->coefficient), product->factors) : product;
}

}  // namespace appell::algebra
