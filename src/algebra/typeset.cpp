#include "algebra/typeset.h"

#include <algorithm>

namespace appell::algebra {
namespace {

constexpr int max_printed_terms = 2500, max_grouped_terms = 150;
/// A grouping takes the place of a more customary form that is longer by this share and by so many symbols.
constexpr double customary_excess = 1.1;
constexpr int customary_slack = 2;
/// So many symbols more are worth keeping out of a quotient what its denominator does not divide.
constexpr int apart_slack = 4;

/// A small expression as it stands.
Formula verbatim(Expr root) {
  Memo<Formula> known;
  walk(
      root, [&](Expr e) { return known.has(e); },
      [&](Expr e, const Node& node) {
        std::vector<Formula> args(node.arity);
        for (int i = 0; i < node.arity; ++i) args[i] = known[node.args[i]];
        known.set(e, transcribe(e, args));
        if (known[e]->size > 200) throw TooLong();
      });
  return known[root];
}

/// Within a function or below the line, a sum leads with its positive terms: sqrt(l^2 - x^2).
Formula plus_first(const Formula& formula) {
  if (formula->kind != FormulaNode::Kind::sum || !is_negative(formula->parts[0])) return formula;
  std::vector<Formula> terms = formula->parts;
  std::stable_partition(terms.begin(), terms.end(), std::not_fn(is_negative));
  return sum_formula(terms);
}

}  // namespace

Formula prefer(const Formula& customary, const Formula& other) {
  return 3 * other->size + 4 < 2 * customary->size ? other : customary;
}

int Typesetter::add_piece(Piece piece) {
  pieces_.push_back(std::move(piece));
  return isize(pieces_) - 1;
}

int Typesetter::variable_piece(int variable) {
  if (variables_.contains(variable)) return variables_[variable];
  const Expansion::Variable v = expansion_.variable(variable);
  std::vector<Formula> args;
  args.reserve(v.args.size());
  for (const Fraction& arg : v.args) args.push_back(plus_first(formula_of(arg, false)));
  Piece piece{transcribe(v.node, args), top_tier(v.node), !args.empty(), v.node.id(), nullptr};
  if (v.square && (piece.formula->op == Op::sqrt || piece.formula->op == Op::abs))
    piece.square = plus_first(formula_of({*v.square, {}}, false));
  if (v.scale) piece.formula = product_formula(1, {{(*this)({*v.scale, {}})}, {piece.formula}});
  if (!v.node.reads(all_tiers)) std::tie(piece.function, piece.order) = std::pair(false, 0);  // pi and sqrt(2) lead
  if (v.node.op() == Op::symbol) {
    Expr base = v.node;
    while (base.symbol().primes > 0) base = base.symbol().lower;
    piece.order = base.id();
  }
  return variables_[variable] = add_piece(piece);
}

int Typesetter::divisor_piece(int divisor) {
  if (divisors_.contains(divisor)) return divisors_[divisor];
  const Polynomial polynomial = expansion_.divisor(divisor);
  Piece piece{plus_first(formula_of({polynomial, {}}, false)), tier_of(polynomial), true, ~std::uint32_t{0}, nullptr};
  if (piece.formula->kind == FormulaNode::Kind::sum && is_negative(piece.formula->parts[0])) {
    piece.formula = sum_formula({negated(piece.formula)});
    opposed_.insert(divisor);
  } else if (piece.tier == Tier::time && piece.formula->parts.size() == 2 && is_negative(piece.formula->parts[1])) {
    piece.opposite = sum_formula({negated(piece.formula->parts[1]), negated(piece.formula->parts[0])});  // m0 − μ t
  }
  return divisors_[divisor] = add_piece(piece);
}

Tier Typesetter::tier_of(const Polynomial& polynomial) const {
  const std::vector<long> degrees = polynomial.degrees();
  Tier top = Tier::parameter;
  for (int variable = 0; variable < isize(degrees); ++variable) {
    if (degrees[variable] > 0) top = std::max(top, expansion_.tier(variable));
  }
  return top;
}

std::pair<int, int> Typesetter::wave_piece(const Frequency& frequency, Op op) {
  const auto key = std::pair(frequency, op);
  if (waves_.contains(key)) return waves_[key];
  const auto angle = expansion_.angles().expand(frequency);
  const int sign = angle.empty() ? 1 : angle[0].second.sign();
  std::vector<Formula> parts;
  Tier tier = Tier::parameter;
  for (const auto& [product, k] : angle) {
    parts.push_back(product_formula(k * sign, {{verbatim(product)}}));
    tier = std::max(tier, top_tier(product));
  }
  const auto order = static_cast<std::uint32_t>(64 * std::min(angle.empty() ? 0 : angle[0].first.id(), 1U << 24) +
                                                4 * std::min(isize(angle), 15) + (op == Op::cos ? 1 : 0));
  const int piece = add_piece({call_formula(op, {sum_formula(parts)}), tier, true, order, nullptr});
  return waves_[key] = {piece, op == Op::cos ? 1 : sign};
}

std::optional<Wave> Typesetter::wave_of(int variable) const {
  const Expansion::Variable& v = expansion_.variable(variable);
  if (v.angle < 0) return std::nullopt;
  Wave wave{Frequency(expansion_.angles().size()), v.sine};
  wave.frequency[v.angle] = 1;
  return wave;
}

void Typesetter::add_waves(Sum& sum, const Product& rest, const WaveProduct& waves, Rational k) {
  Product product = rest;
  const auto put = [&](const Wave& wave, Op op, int n) {
    if (n == 0) return;
    const auto [piece, sign] = wave_piece(wave.frequency, op);
    product[piece] += n;
    if (sign < 0 && n % 2 != 0) k = -k;
  };
  for (const auto& [wave, n] : waves) {
    const auto other = waves.find({wave.frequency, !wave.sine});
    const int m = other == waves.end() ? 0 : other->second;
    const int sines = wave.sine ? n : m, cosines = wave.sine ? m : n;
    const int tangents = sines == -cosines ? sines : std::max(0, std::min(sines, -cosines));
    put(wave, wave.sine ? Op::sin : Op::cos, wave.sine ? n - tangents : n + tangents);
    if (wave.sine) put(wave, Op::tan, tangents);
  }
  std::erase_if(product, [](const auto& power) { return power.second == 0; });
  Rational& total = sum[product];
  total = total + k;
  if (total == 0) sum.erase(product);
}

void Typesetter::add_terms(Sum& sum, const Fraction& fraction) {
  Product below;
  Fraction waves_below;
  int sign = 1;
  for (const auto& [divisor, n] : fraction.below) {
    const int variable = expansion_.divisor(divisor).terms()[0].powers[0].first;
    if (is_monomial(divisor) && wave_of(variable)) {
      waves_below.below[divisor] = n;
    } else {
      below[is_monomial(divisor) ? variable_piece(variable) : divisor_piece(divisor)] -= n;
      if (opposed_.contains(divisor) && n % 2 != 0) sign = -sign;
    }
  }
  // Collect by all but the sines and cosines, and shorten each coefficient.
  std::map<Product, Terms> groups;
  for (Term& term : fraction.above.terms()) {
    Product rest = below;
    for (const auto& [variable, n] : term.powers) {
      if (expansion_.variable(variable).angle < 0) rest[variable_piece(variable)] += n;
    }
    std::erase_if(term.powers, [&](const auto& power) { return expansion_.variable(power.first).angle < 0; });
    groups[rest].push_back(std::move(term));
  }
  for (auto& [rest, terms] : groups) {
    WaveProduct inverse;
    if (!waves_below.below.empty()) {
      const Fraction reduced = expansion_.cancel({expansion_.polynomial(terms), waves_below.below});
      terms = reduced.above.terms();
      for (const auto& [divisor, n] : reduced.below) {
        inverse[wave_of(expansion_.divisor(divisor).terms()[0].powers[0].first).value_or(Wave{})] = -n;
      }
    }
    WaveSum waves;
    for (const Term& term : terms) {
      WaveProduct product;
      for (const auto& [variable, n] : term.powers) product[wave_of(variable).value_or(Wave{})] = n;
      waves[product] = term.coefficient / terms[0].coefficient;
    }
    if (!shortened_.contains(waves)) {
      expansion_.spend(400L * (isize(waves) - 1));
      shortened_[waves] = shorten(
          waves, [&](const Wave& wave) { return pieces_[wave_piece(wave.frequency, Op::cos).first].formula->size; });
    }
    for (const auto& [product, k] : shortened_[waves]) {
      WaveProduct quotient = inverse;
      for (const auto& [wave, n] : product) quotient[wave] += n;
      add_waves(sum, rest, quotient, k * terms[0].coefficient * sign);
    }
  }
}

Terms Typesetter::terms_of(const Fraction& fraction, bool by_motion) {
  Sum sum;
  if (by_motion) {
    // A root alone in the denominator cancels against its radicand, and tells its own terms from the others.
    std::set<int> in_divisor;
    for (const auto& [divisor, n] : fraction.below) {
      Polynomial tied = expansion_.divisor(divisor);
      if (is_monomial(divisor)) tied = expansion_.variable(tied.terms()[0].powers[0].first).square.value_or(tied);
      for (const Term& term : tied.terms()) {
        for (const auto& [variable, m] : term.powers) in_divisor.insert(variable);
      }
    }
    std::map<Powers, Terms> groups;
    for (const Term& term : fraction.above.terms()) {
      Powers key = term.powers;
      std::erase_if(key, [&](const auto& power) { return in_divisor.contains(power.first) || wave_of(power.first); });
      groups[key].push_back(term);
    }
    for (const auto& [key, terms] : groups)
      add_terms(sum, expansion_.cancel({expansion_.polynomial(terms), fraction.below}));
  } else {
    add_terms(sum, fraction);
  }
  Terms terms;
  for (const auto& [product, k] : sum) terms.push_back({k, Powers(product.begin(), product.end())});
  return terms;
}

bool Typesetter::is_inertial(const Terms& terms) const {
  return std::ranges::any_of(terms, [&](const Term& term) {
    return std::ranges::any_of(term.powers,
                               [&](const auto& power) { return pieces_[power.first].tier >= Tier::acceleration; });
  });
}

Formula Typesetter::formula_of(const Fraction& fraction, bool whole) {
  if (fraction.above.length() > max_printed_terms) throw TooLong();
  expansion_.spend(20L * fraction.above.length());
  const Terms terms = terms_of(fraction, !fraction.below.empty());
  if (terms.size() < 2) return arrange_flat(terms, pieces_);
  Formula customary = ungrouped(fraction, terms);
  if (!groups_ || fraction.above.length() > max_grouped_terms) return customary;
  std::vector<Formula> forms = groupings(fraction, terms);
  forms.insert(forms.begin(), customary);
  const int least = std::ranges::min(forms, {}, [](const Formula& form) { return form->size; })->size;
  Formula apart = whole && !is_inertial(terms) ? quotient_and_rest(terms) : nullptr;
  if (apart && apart->size <= customary_excess * least + customary_slack + apart_slack) return apart;
  const double enough = customary_excess * least + (whole ? customary_slack : 0);
  const Formula chosen = *std::ranges::find_if(forms, [&](const Formula& form) { return form->size <= enough; });
  return whole && chosen->parts.size() == 2 && !is_inertial(terms) ? plus_first(chosen) : chosen;
}

Formula Typesetter::quotient_and_rest(Terms terms) {
  const auto rest = std::ranges::stable_partition(terms, [&](const Term& term) {
    return std::ranges::any_of(term.powers, [&](const auto& power) {
      return power.second < 0 && pieces_[power.first].formula->kind == FormulaNode::Kind::sum;
    });
  });
  if (rest.empty() || rest.begin() == terms.begin()) return nullptr;
  return sum_formula(
      {arrange_by_rates({terms.begin(), rest.begin()}, pieces_), arrange_flat({rest.begin(), rest.end()}, pieces_)});
}

Formula Typesetter::ungrouped(const Fraction& fraction, const Terms& terms) {
  expansion_.spend((fraction.below.empty() ? 200L : 400L) * isize(terms));
  Formula customary = arrange_flat(terms, pieces_), shortest = arrange_nested(terms, pieces_);
  if (customary->size > 30) {
    const Formula collected = arrange_collected(terms, pieces_);
    const bool unwieldy = customary->size > 70 || prefer(customary, shortest) != customary;
    if (unwieldy && collected->size < customary->size) customary = collected;
  }
  if (!fraction.below.empty()) {
    const Terms over_one = terms_of(fraction, false);
    const Formula quotient = arrange_nested(over_one, pieces_);
    if (quotient->size < shortest->size) shortest = quotient;
    // A sum in a denominator is not written twice without need; but an equation keeps its accelerations apart.
    const bool of_sum =
        std::any_of(fraction.below.begin(), fraction.below.end(), [&](const auto& d) { return !is_monomial(d.first); });
    if (of_sum && !is_inertial(terms) && quotient->size < customary->size) customary = quotient;
  }
  return prefer(customary, shortest);
}

}  // namespace appell::algebra
