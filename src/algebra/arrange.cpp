#include "algebra/arrange.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "algebra/traverse.h"

namespace appell::algebra {
namespace {

constexpr int max_terms_to_group = 30;
constexpr int max_pieces_to_factor = 10;

int exponent_in(const Powers& powers, int piece) {
  const auto found =
      std::find_if(powers.begin(), powers.end(), [&](const auto& power) { return power.first == piece; });
  return found == powers.end() ? 0 : found->second;
}

/// Takes out of the terms, and returns, the powers that they all have.
Powers take_common(Terms& terms) {
  Powers common = terms[0].powers;
  for (const Term& term : terms) {
    for (auto& [piece, n] : common) {
      const int m = exponent_in(term.powers, piece);
      n = n > 0 ? std::clamp(m, 0, n) : std::clamp(m, n, 0);
    }
  }
  const auto spent = [](const auto& power) { return power.second == 0; };
  std::erase_if(common, spent);
  for (Term& term : terms) {
    for (auto& [piece, n] : term.powers) n -= exponent_in(common, piece);
    std::erase_if(term.powers, spent);
  }
  return common;
}

/// The factors of a polynomial with no common power, if it has more than one.
std::optional<std::pair<Rational, std::vector<std::pair<Terms, int>>>> factorize(const Terms& terms) {
  if (terms.size() < 3 || isize(terms) > max_terms_to_group) return std::nullopt;
  std::map<int, int> weight;  // a variable that occurs once, and linearly, shows that there are no factors
  for (const Term& term : terms) {
    for (const auto& [piece, n] : term.powers) {
      if (n < 0) return std::nullopt;
      weight[piece] += n;
    }
  }
  std::vector<int> used;
  for (const auto& [piece, total] : weight) {
    if (total == 1) return std::nullopt;
    used.push_back(piece);
  }
  if (isize(used) > max_pieces_to_factor) return std::nullopt;
  Terms renumbered = terms;
  for (Term& term : renumbered) {
    for (auto& [piece, n] : term.powers)
      piece = static_cast<int>(std::lower_bound(used.begin(), used.end(), piece) - used.begin());
  }
  const Polynomial::Ring ring(isize(used));
  const Polynomial::Factors factors = Polynomial(ring, renumbered).factor();
  if (factors.powers.size() == 1 && factors.powers[0].second == 1) return std::nullopt;
  std::vector<std::pair<Terms, int>> result;
  for (const auto& [factor, n] : factors.powers) {
    result.emplace_back(factor.terms(), n);
    for (Term& term : result.back().first) {
      for (auto& [piece, m] : term.powers) piece = used[piece];
    }
  }
  return std::pair(factors.constant, result);
}

bool has_call(const Formula& formula) {
  return formula->kind == FormulaNode::Kind::call ||
         std::any_of(formula->parts.begin(), formula->parts.end(), has_call) ||
         std::any_of(formula->factors.begin(), formula->factors.end(),
                     [](const Factor& factor) { return has_call(factor.base); });
}

class Arranger {
 public:
  /// What a nested arrangement takes out first.
  enum class Bias { none, parameters, functions };

  explicit Arranger(const std::vector<Piece>& pieces, Bias bias = Bias::none) : pieces_(pieces), bias_(bias) {}

  Formula flat(const Terms& terms) {
    return grouped(
        terms,
        [&](const Term& term, int piece) {
          const Piece& p = pieces_[piece];
          if (p.tier >= Tier::input) return true;
          return p.function && p.tier != Tier::parameter && !is_inertial(term);
        },
        [&](const Terms& group) { return by_function(group); });
  }

  Formula by_functions(const Terms& terms) {
    const auto leads = [&](const Term& term, int piece) {
      return is_inertial(term) ? pieces_[piece].tier >= Tier::acceleration : pieces_[piece].function;
    };
    const auto inner = [&](const Terms& group) { return functions_alike(group) ? split(group) : by_function(group); };
    return grouped(terms, leads, inner);
  }

  Formula by_rates(const Terms& terms) {
    return factored(terms, [&](const Terms& rest) { return flat(rest); });
  }

  Formula collected(const Terms& terms) {
    return factored(terms, [&](const Terms& rest) { return by_functions(rest); });
  }

  Formula nested(const Terms& terms) {
    return factored(terms, [&](const Terms& rest) { return split(rest); });
  }

  [[nodiscard]] Formula plain(const Terms& terms) const {
    std::vector<Formula> parts;
    int inertial = 0;
    for (const Term& term : sorted(terms)) {
      parts.push_back(product(term.coefficient, term.powers));
      inertial += is_inertial(term) ? 1 : 0;
    }
    return led_by_plus(parts, inertial);
  }

 private:
  using Inner = std::function<Formula(const Terms&)>;

  /// The sum, with the first positive one of so many first parts in front.
  static Formula led_by_plus(std::vector<Formula> parts, int count) {
    const auto first = std::find_if_not(parts.begin(), parts.begin() + count, is_negative);
    if (first != parts.begin() + count) std::rotate(parts.begin(), first, first + 1);
    return sum_formula(parts);
  }

  [[nodiscard]] Tier top_tier(const Powers& powers) const {
    Tier top = Tier::parameter;
    for (const auto& [piece, n] : powers) top = std::max(top, pieces_[piece].tier);
    return top;
  }

  [[nodiscard]] bool is_inertial(const Term& term) const { return top_tier(term.powers) >= Tier::acceleration; }

  /// Accelerations lead a sum, then rates, multipliers, positions, constants and inputs.
  [[nodiscard]] auto term_key(const Powers& powers) const {
    constexpr std::array<int, 13> place = {6, 5, 4, 4, 4, 7, 2, 1, 0, 3, 4, 4, 4};
    const Tier top = top_tier(powers);
    std::vector<std::tuple<int, bool, std::uint32_t, int>> key;
    for (const auto& [piece, n] : powers) {
      const Piece& p = pieces_[piece];
      key.emplace_back(-static_cast<int>(p.tier), p.function, p.order, -n);
    }
    std::sort(key.begin(), key.end());
    return std::tuple(powers.empty() ? 8 : place[static_cast<int>(top)], key);
  }

  /// k × powers × sums, where a sum stands with the pieces of its own tier, before them.
  [[nodiscard]] Formula product(Rational k, const Powers& powers,
                                std::vector<std::pair<Factor, Tier>> sums = {}) const {
    using Key = std::tuple<int, int, bool, std::uint32_t>;
    std::vector<std::pair<Key, Factor>> factors;
    for (const auto& [piece, n] : powers) {
      const Piece& p = pieces_[piece];
      Factor factor{p.formula, n};
      if (p.opposite && k.sign() < 0 && n % 2 != 0) std::tie(factor.base, k) = std::pair(p.opposite, -k);
      if (p.is_bracket) {
        sums.emplace_back(factor, p.tier);
        continue;
      }
      if (p.square && n % 2 == 0) {
        factor = {p.square, n / 2};
      } else if (p.square && std::abs(n) > 1 && p.formula->op == Op::sqrt) {
        factor = {call_formula(Op::pow, {p.square, number_formula(Rational(std::abs(n), 2))}), n > 0 ? 1 : -1};
      }
      const int band = p.tier == Tier::multiplier ? 2 : p.function ? 1 : 0;
      factors.emplace_back(Key{band, 2 * static_cast<int>(p.tier), p.function, p.order}, factor);
    }
    for (const auto& [factor, tier] : sums) {
      const int within = tier == Tier::parameter ? -1 : 2 * static_cast<int>(tier) + 1;
      factors.emplace_back(Key{tier >= Tier::velocity && has_call(factor.base) ? 3 : 0, within, false, 0}, factor);
    }
    std::stable_sort(factors.begin(), factors.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    std::vector<Factor> ordered;
    ordered.reserve(factors.size());
    for (const auto& [key, factor] : factors) ordered.push_back(factor);
    return product_formula(k, ordered);
  }

  [[nodiscard]] Terms sorted(const Terms& terms) const {
    std::multimap<decltype(term_key({})), const Term*> order;
    for (const Term& term : terms) order.emplace(term_key(term.powers), &term);
    Terms result;
    for (const auto& [key, term] : order) result.push_back(*term);
    return result;
  }

  /// A sum as a factor: it leads with a plus, and leaves its sign to `k`.
  [[nodiscard]] std::pair<Factor, Tier> bracket(const Terms& terms, int n, const Inner& inner, Rational& k) const {
    Formula sum = inner(terms);
    std::vector<Formula> parts = sum->parts;
    if (sum->kind == FormulaNode::Kind::sum && is_negative(parts[0])) {
      const auto first = std::find_if_not(parts.begin(), parts.end(), is_negative);
      if (first != parts.end() && parts.size() == 2 && k.sign() > 0 && n % 2 != 0) {
        sum = sum_formula({parts[1], parts[0]});
      } else {
        sum = sum_formula({negated(sum)});
        k = n % 2 == 0 ? k : -k;
      }
    } else if (sum->kind == FormulaNode::Kind::sum && parts.size() == 2 && is_negative(parts[1]) && k.sign() < 0 &&
               n % 2 != 0 && std::ranges::none_of(terms, [&](const Term& term) { return is_inertial(term); })) {
      std::tie(sum, k) = std::pair(sum_formula({negated(parts[1]), negated(parts[0])}), -k);
    }
    Tier tier = Tier::parameter;
    for (const Term& term : terms) tier = std::max(tier, top_tier(term.powers));
    return {{sum, n}, tier};
  }

  /// Common powers and numbers × the rest, which is split into its factors if that is shorter.
  Formula factored(Terms terms, const Inner& inner) {
    if (terms.size() < 2) return plain(terms);
    const Powers common = take_common(terms);
    Rational content;
    for (const Term& term : terms) content = gcd(content, term.coefficient);
    int saving = -numeral_size(content);
    for (const Term& term : terms) saving += numeral_size(term.coefficient) - numeral_size(term.coefficient / content);
    const bool tidier = terms.size() > 5 || (saving == 0 && content.is_integer());
    if (saving <= 0 && !(tidier && numeral_size(content) < 2 && content.denominator() < 10000)) content = 1;
    for (Term& term : terms) term.coefficient = term.coefficient / content;

    Formula best;
    if (const auto factors = factorize(terms)) {
      Rational k = content * factors->first;
      std::vector<std::pair<Factor, Tier>> sums;
      for (const auto& [factor, n] : factors->second) sums.push_back(bracket(factor, n, inner, k));
      best = product(k, common, sums);
      if (terms.size() > 6) return best;
    }
    if (common.empty() && content == 1) {
      const Formula whole = inner(terms);
      return best && best->size < whole->size ? best : whole;
    }
    const auto sum = bracket(terms, 1, inner, content);
    const Formula whole = product(content, common, {sum});
    return best && best->size <= whole->size ? best : whole;
  }

  /// One term for each product of the pieces that `leads` picks.
  Formula grouped(const Terms& terms, const std::function<bool(const Term&, int)>& leads, const Inner& inner) {
    std::map<Powers, int> places;
    std::vector<Terms> groups;
    for (const Term& term : sorted(terms)) {
      Powers key = term.powers;
      std::erase_if(key, [&](const auto& power) { return !leads(term, power.first); });
      const auto [place, fresh] = places.emplace(key, isize(groups));
      if (fresh) groups.emplace_back();
      groups[place->second].push_back(term);
    }
    std::vector<Formula> parts;
    parts.reserve(groups.size());
    for (const Terms& group : groups) parts.push_back(factored(group, inner));
    const auto inertial = std::ranges::count_if(groups, [&](const Terms& group) { return is_inertial(group[0]); });
    return led_by_plus(parts, static_cast<int>(inertial));
  }

  Formula by_function(const Terms& terms) {
    if (functions_alike(terms)) return plain(terms);
    return grouped(
        terms, [&](const Term&, int piece) { return pieces_[piece].function; },
        [&](const Terms& group) { return plain(group); });
  }

  [[nodiscard]] bool functions_alike(const Terms& terms) const {
    return std::all_of(terms.begin(), terms.end(),
                       [&](const Term& term) { return functions_of(term) == functions_of(terms[0]); });
  }

  [[nodiscard]] Powers functions_of(const Term& term) const {
    Powers powers = term.powers;
    std::erase_if(powers, [&](const auto& power) { return !pieces_[power.first].function; });
    return powers;
  }

  /// Gathers the terms that have the piece whose taking out saves most, and goes on with the others.
  Formula split(const Terms& all) {
    Terms terms = sorted(all);
    std::multimap<decltype(term_key({})), Formula> parts;
    while (true) {
      std::map<std::pair<int, bool>, std::pair<int, int>> tally;  // (piece, below the line) to (terms, size)
      for (const Term& term : terms) {
        for (const auto& [piece, n] : term.powers) {
          auto& [count, size] = tally[{piece, n < 0}];
          if (count++ > 0) size += pieces_[piece].formula->size + (std::abs(n) > 1 ? 1 : 0);
        }
      }
      std::pair<int, bool> best;
      int most = 0;
      for (const auto& [key, counts] : tally) {
        const Piece& p = pieces_[key.first];
        const bool favoured =
            bias_ == Bias::functions ? p.function : bias_ == Bias::parameters && p.tier == Tier::parameter;
        const int saving = counts.second * (favoured ? 100 : 1);
        if (saving > most) std::tie(best, most) = std::pair(key, saving);
      }
      if (most == 0) break;
      const auto end = std::stable_partition(terms.begin(), terms.end(), [&](const Term& term) {
        const int n = exponent_in(term.powers, best.first);
        return best.second ? n < 0 : n > 0;
      });
      parts.emplace(term_key(terms[0].powers), nested({terms.begin(), end}));
      terms.erase(terms.begin(), end);
    }
    for (const Term& term : terms) parts.emplace(term_key(term.powers), product(term.coefficient, term.powers));
    std::vector<Formula> ordered;
    for (const auto& [key, part] : parts) ordered.push_back(part);
    return sum_formula(ordered);
  }

  const std::vector<Piece>& pieces_;
  Bias bias_;
};

}  // namespace

Formula arrange_plain(const Terms& terms, const std::vector<Piece>& pieces) { return Arranger(pieces).plain(terms); }

Formula arrange_flat(const Terms& terms, const std::vector<Piece>& pieces) { return Arranger(pieces).flat(terms); }

Formula arrange_by_rates(const Terms& terms, const std::vector<Piece>& pieces) {
  return Arranger(pieces).by_rates(terms);
}

Formula arrange_by_functions(const Terms& terms, const std::vector<Piece>& pieces) {
  return Arranger(pieces).by_functions(terms);
}

Formula arrange_collected(const Terms& terms, const std::vector<Piece>& pieces) {
  return Arranger(pieces).collected(terms);
}

Formula arrange_nested(const Terms& terms, const std::vector<Piece>& pieces) {
  Formula best;
  for (const auto bias : {Arranger::Bias::parameters, Arranger::Bias::functions, Arranger::Bias::none}) {
    const Formula candidate = Arranger(pieces, bias).nested(terms);
    if (!best || candidate->size < best->size) best = candidate;
  }
  return best;
}

}  // namespace appell::algebra
