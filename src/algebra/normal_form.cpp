#include "algebra/normal_form.h"

#include "algebra/expansion.h"
#include "algebra/identities.h"

namespace appell::algebra {
namespace {

constexpr long normal_form_budget = 2'000'000;

class Expanded {
 public:
  explicit Expanded(Expr e) : Expanded(Exprs{with_plain_angles()(e)}) {}

  Expansion expansion;
  const Fraction fraction;

  Expr of(const Polynomial& polynomial) {
    Expr sum;
    for (const Term& term : polynomial.terms()) {
      Expr product = 1;
      for (const auto& [index, n] : term.powers) product = product * pow(variable(index), n);
      sum += number(term.coefficient) * product;
    }
    return sum;
  }

  Expr denominator(const Fraction& quotient) {
    Expr product = 1;
    for (const auto& [index, n] : quotient.below) product = product * pow(of(expansion.divisor(index)), n);
    return product;
  }

  Expr of(const Fraction& quotient) { return of(quotient.above) / denominator(quotient); }

  Expr variable(int index) {
    if (variables_.contains(index)) return variables_[index];
    const Expansion::Variable about = expansion.variable(index);
    Expr value = about.node;
    if (about.angle >= 0) {
      Frequency frequency(expansion.angles().size());
      frequency[about.angle] = 1;
      Expr angle;
      for (const auto& [part, multiple] : expansion.angles().expand(frequency)) angle += number(multiple) * part;
      value = about.sine ? sin(angle) : cos(angle);
    } else if (!about.args.empty()) {
      std::array<Expr, 4> args;
      for (int i = 0; i < isize(about.args); ++i) args[i] = of(about.args[i]);
      value = make(about.node.op(), args) * (about.scale ? of(*about.scale) : 1);
    }
    return variables_[index] = value;
  }

 private:
  explicit Expanded(const Exprs& root)
      : expansion(root, normal_form_budget, basis_for(root)), fraction(expansion(root[0])) {}

  static AngleBasis::Of basis_for(const Exprs& root) {
    return divides_by_waves(root) ? AngleBasis::Of::parts : AngleBasis::Of::sums;
  }

  std::map<int, Expr> variables_;
};

template <class Work>
auto within_budget(Expr e, Work work) -> std::optional<decltype(work(std::declval<Expanded&>()))> {
  try {
    Expanded expanded(e);
    return work(expanded);
  } catch (const TooLong&) {
    return std::nullopt;
  }
}

}  // namespace

Expr Factorization::product() const {
  Expr above = number(constant), below = 1;
  for (const auto& [factor, n] : powers) (n > 0 ? above : below) = (n > 0 ? above : below) * pow(factor, std::abs(n));
  return above / below;
}

std::optional<Factorization> factors_of(Expr e) {
  return within_budget(e, [](Expanded& expanded) -> Factorization {
    if (expanded.fraction.above.length() == 0) return {0, {}};
    const Polynomial::Factors found = expanded.expansion.factors(expanded.fraction.above);
    std::map<Expr, int> powers;
    for (const auto& [factor, n] : found.powers) powers[expanded.of(factor)] += n;
    for (const auto& [index, n] : expanded.fraction.below) powers[expanded.of(expanded.expansion.divisor(index))] -= n;
    std::erase_if(powers, [](const auto& power) { return power.second == 0; });
    return {found.constant, {powers.begin(), powers.end()}};
  });
}

Expr cancelled(Expr e) {
  return within_budget(e, [](Expanded& expanded) { return expanded.of(expanded.fraction); }).value_or(e);
}

std::optional<Expr> numerator_of(Expr e) {
  return within_budget(e, [](Expanded& expanded) { return expanded.of(expanded.fraction.above); });
}

std::optional<std::map<PowerProduct, Expr>> terms_in(Expr e, const std::function<bool(Expr)>& is_variable) {
  using Result = std::optional<std::map<PowerProduct, Expr>>;
  return within_budget(e,
                       [&](Expanded& expanded) -> Result {
                         for (const auto& [index, n] : expanded.fraction.below) {
                           for (const Term& term : expanded.expansion.divisor(index).terms()) {
                             for (const auto& [variable, m] : term.powers) {
                               if (is_variable(expanded.variable(variable))) return std::nullopt;
                             }
                           }
                         }
                         std::map<PowerProduct, Expr> terms;
                         const Expr below = expanded.denominator(expanded.fraction);
                         for (const Term& term : expanded.fraction.above.terms()) {
                           PowerProduct key;
                           Expr coefficient = number(term.coefficient);
                           for (const auto& [index, n] : term.powers) {
                             const Expr factor = expanded.variable(index);
                             if (is_variable(factor)) {
                               key[factor] = n;
                             } else {
                               coefficient = coefficient * pow(factor, n);
                             }
                           }
                           terms[key] += coefficient / below;
                         }
                         return terms;
                       })
      .value_or(std::nullopt);
}

}  // namespace appell::algebra
