// Finds the brackets that a book would write: factored coefficients, sums that share one, and squares.
#include <algorithm>

#include "algebra/typeset.h"

namespace appell::algebra {
namespace {

/// Up to this many terms, a formula that is no equation of motion may be nested at every level.
constexpr int max_terms_to_nest = 8;

Term times(const Term& a, const Term& b, int exponent = 1) {
  std::map<int, int> powers(a.powers.begin(), a.powers.end());
  for (const auto& [piece, n] : b.powers) powers[piece] += exponent * n;
  std::erase_if(powers, [](const auto& power) { return power.second == 0; });
  return {a.coefficient * b.coefficient.pow(exponent), {powers.begin(), powers.end()}};
}

/// The terms in which a variable has this power, without it.
Terms coefficient_of(const Terms& terms, int variable, int exponent) {
  Terms found;
  for (Term term : terms) {
    if (std::erase(term.powers, std::pair(variable, exponent)) > 0) found.push_back(std::move(term));
  }
  return found;
}

}  // namespace

Term Typesetter::bracket_of(Formula sum, Tier tier) {
  Rational sign = 1;
  if (sum->kind == FormulaNode::Kind::sum && is_negative(sum->parts[0]))
    std::tie(sum, sign) = std::pair(sum_formula({negated(sum)}), -1);
  Piece piece{sum, tier, false, static_cast<std::uint32_t>(pieces_.size()), nullptr, true};
  if (sum->kind == FormulaNode::Kind::sum && sum->parts.size() == 2 && is_negative(sum->parts[1]) &&
      tier < Tier::acceleration)
    piece.opposite = sum_formula({negated(sum->parts[1]), negated(sum->parts[0])});
  return {sign, {{add_piece(piece), 1}}};
}

Term Typesetter::bracket(const Polynomial& sum) {
  const auto known = std::ranges::find(brackets_, sum, &std::pair<Polynomial, Term>::first);
  if (known != brackets_.end()) return known->second;
  const Terms terms = terms_of({sum, {}}, false);  // sines and cosines may merge into one
  const Term term = terms.size() == 1 ? terms[0] : bracket_of(formula_of({sum, {}}, false), tier_of(sum));
  return brackets_.emplace_back(sum, term).second;
}

Terms Typesetter::factored(const Fraction& fraction) {
  if (fraction.above.length() < 2) return terms_of(fraction, false);
  const Polynomial::Factors factors = expansion_.factors(fraction.above, false);
  if (fraction.below.empty() && factors.powers.size() == 1 && factors.powers[0].second == 1)
    return terms_of(fraction, false);
  Fraction rest{expansion_.polynomial({{factors.constant, {}}}), fraction.below};
  Term sums{1, {}};
  for (const auto& [factor, n] : factors.powers) {
    if (factor.length() == 1) {
      for (int k = 0; k < n; ++k) rest.above = rest.above * factor;
      continue;
    }
    Term own = bracket(factor);
    // (m a² + J)/a² is shorter as m + J/a².
    Fraction within{factor, rest.below};
    std::erase_if(within.below, [&](const auto& power) {
      return !is_monomial(power.first) || tier_of(expansion_.divisor(power.first)) != Tier::parameter;
    });
    if (n == 1 && !within.below.empty() && tier_of(factor) == Tier::parameter) {
      const Terms divisor = terms_of({expansion_.polynomial({{1, {}}}), within.below}, false);
      const Formula inside = arrange_plain(terms_of(within, false), pieces_);
      if (inside->size < arrange_plain({times(own, divisor[0])}, pieces_)->size) {
        own = bracket_of(inside, Tier::parameter);
        std::erase_if(rest.below, [&](const auto& power) { return within.below.contains(power.first); });
      }
    }
    sums = times(sums, own, n);
  }
  Terms product = terms_of(rest, false);
  for (Term& term : product) term = times(term, sums);
  return product;
}

Terms Typesetter::by_coefficients(const Fraction& fraction, const std::function<bool(int)>& is_key) {
  std::map<Powers, Terms> groups;
  for (Term& term : fraction.above.terms()) {
    Powers key = term.powers;
    std::erase_if(key, [&](const auto& power) { return !is_key(power.first); });
    std::erase_if(term.powers, [&](const auto& power) { return is_key(power.first); });
    groups[key].push_back(std::move(term));
  }
  std::vector<std::pair<Polynomial, Terms>> parts;  // a coefficient, and what it multiplies
  for (const auto& [key, terms] : groups) {
    const Polynomial coefficient = expansion_.polynomial(terms).scaled(1 / terms[0].coefficient);
    auto part = std::ranges::find(parts, coefficient, &std::pair<Polynomial, Terms>::first);
    if (part == parts.end()) part = parts.emplace(part, coefficient, Terms());
    part->second.push_back({terms[0].coefficient, key});
  }
  Terms sum;
  for (const auto& [coefficient, keys] : parts)
    append(sum, factored(expansion_.cancel({coefficient * expansion_.polynomial(keys), fraction.below})));
  return sum;
}

Terms Typesetter::by_squares(Fraction fraction) {
  struct Square {
    Polynomial weight, base, rest;
  };
  Terms sum;
  while (true) {
    const Terms terms = fraction.above.terms();
    const std::vector<long> degrees = fraction.above.degrees();
    std::optional<Square> best;
    for (int variable = 0; variable < isize(degrees); ++variable) {
      if (degrees[variable] != 2 || wave_of(variable)) continue;
      const Polynomial weight = expansion_.polynomial(coefficient_of(terms, variable, 2));
      const Polynomial linear = expansion_.polynomial(coefficient_of(terms, variable, 1));
      const std::optional<Polynomial> shift = linear.length() > 0 ? linear.divided(weight) : std::nullopt;
      if (!shift) continue;
      const Polynomial base = expansion_.polynomial({{1, {{variable, 1}}}}) + shift->scaled(Rational(1, 2));
      const Polynomial rest = fraction.above + expansion_.multiply(weight, expansion_.multiply(base, base)).scaled(-1);
      if (rest.length() < (best ? best->rest.length() : isize(terms) - 1)) best = {weight, base, rest};
    }
    if (!best) break;
    const Term base = bracket(best->base);
    const Terms weight = factored(expansion_.cancel({best->weight, fraction.below}));
    sum.push_back(times(
        weight.size() == 1 ? weight[0] : bracket_of(arrange_flat(weight, pieces_), tier_of(best->weight)), base, 2));
    fraction = expansion_.cancel({best->rest, fraction.below});
  }
  if (!sum.empty())
    append(sum, by_coefficients(fraction, [&](int variable) { return expansion_.tier(variable) == Tier::parameter; }));
  return sum;
}

/// The more customary come first. An equation of motion keeps its terms apart, and no factor is taken out of them all.
/// Nor is a rate taken out of a quadratic form.
std::vector<Formula> Typesetter::groupings(const Fraction& fraction, const Terms& terms) {
  const bool is_equation = is_inertial(terms);
  std::vector<Terms> sums;
  for (const Tier least : {Tier::velocity, Tier::time})
    sums.push_back(by_coefficients(fraction, [&](int variable) { return expansion_.tier(variable) >= least; }));
  sums.push_back(by_coefficients(fraction, [&](int variable) { return expansion_.tier(variable) == Tier::parameter; }));
  sums.push_back(by_squares(fraction));
  if (!is_equation) sums.push_back(factored(fraction));
  std::erase_if(sums, [](const Terms& sum) { return sum.empty(); });

  const bool has_rates = tier_of(fraction.above) >= Tier::velocity;
  std::vector<Formula> forms;
  forms.reserve(2 * sums.size() + 2);
  for (const Terms& sum : sums) forms.push_back(arrange_plain(sum, pieces_));
  sums.push_back(terms);
  for (const Terms& sum : sums) {
    expansion_.spend(200L * isize(sum));
    forms.push_back(is_equation ? arrange_by_functions(sum, pieces_)
                    : has_rates ? arrange_by_rates(sum, pieces_)
                                : arrange_collected(sum, pieces_));
    if (!has_rates && isize(sum) <= max_terms_to_nest) forms.push_back(arrange_nested(sum, pieces_));
  }
  return forms;
}

}  // namespace appell::algebra
