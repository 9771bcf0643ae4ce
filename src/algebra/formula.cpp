#include "algebra/formula.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "algebra/callee.h"
#include "algebra/expr.h"
#include "algebra/table.h"

namespace appell::algebra {
namespace {

using Kind = FormulaNode::Kind;

Formula finish(FormulaNode node) { return std::make_shared<const FormulaNode>(std::move(node)); }

bool same_name(const Formula& a, const Formula& b) {
  return a == b || (a->kind == Kind::name && b->kind == Kind::name && a->name == b->name);
}

Formula real_formula(double value) {
  if (!std::isfinite(value)) return call_formula(Op::log, {number_formula(0)});
  const Rational size = Rational::from_decimal(fmt::format("{}", std::abs(value)));
  return number_formula(value < 0 ? -size : size);
}

}  // namespace

Numeral numeral(const Rational& value) {
  const Rational above = value.abs().numerator(), below = value.denominator();
  // Where the model has decimals, tenths and hundredths were written so, and halves and quarters as fractions.
  constexpr long longest_fraction = 20'000, longest_unit_fraction = 1000;
  const bool was_typed = Graph::current().has_decimals && 5 < below && (above != 1 || longest_unit_fraction < below);
  if ((below / 5).is_integer() && (was_typed || longest_fraction < below)) {
    if (const auto digits = value.decimal()) return {*digits, ""};
  }
  const auto digits = [](const Rational& whole) { return whole == 1 ? "" : whole.decimal().value_or(""); };
  return {digits(above), digits(below)};
}

int numeral_size(const Rational& value) {
  if (value.is_integer()) return value.abs() == 1 ? 0 : 1;
  if (value.numerator().abs() == 1) return 1;
  return numeral(value).below.empty() ? 1 : 2;
}

Formula name_formula(std::string name) {
  FormulaNode node;
  node.kind = Kind::name;
  node.name = std::move(name);
  node.size = 1;
  return finish(std::move(node));
}

Formula number_formula(const Rational& value) { return product_formula(value, {}); }

Formula product_formula(Rational coefficient, const std::vector<Factor>& factors) {
  FormulaNode node;
  const auto take = [&node](const Formula& base, int exponent) {
    const auto twin = std::find_if(node.factors.begin(), node.factors.end(),
                                   [&](const Factor& other) { return same_name(other.base, base); });
    if (twin == node.factors.end()) {
      node.factors.push_back({base, exponent});
    } else {
      twin->exponent += exponent;
    }
  };
  for (const Factor& factor : factors) {
    if (factor.base->kind != Kind::product || factor.base->coefficient == 0) {
      take(factor.base, factor.exponent);
      continue;
    }
    coefficient = coefficient * factor.base->coefficient.pow(factor.exponent);
    for (const Factor& inner : factor.base->factors) take(inner.base, inner.exponent * factor.exponent);
  }
  std::erase_if(node.factors, [](const Factor& factor) { return factor.exponent == 0; });
  if (coefficient == 1 && node.factors.size() == 1 && node.factors[0].exponent == 1) return node.factors[0].base;

  bool above = coefficient.numerator().abs() != 1;
  node.size = numeral_size(coefficient);
  for (const Factor& factor : node.factors) {
    node.size += factor.base->size + (std::abs(factor.exponent) > 1 ? 1 : 0);
    above = above || factor.exponent > 0;
  }
  if (!above) ++node.size;
  node.coefficient = std::move(coefficient);
  return finish(std::move(node));
}

Formula sum_formula(const std::vector<Formula>& terms) {
  FormulaNode node;
  node.kind = Kind::sum;
  for (const Formula& term : terms) {
    const Formula positive = term->coefficient == -1 && term->factors.size() == 1 ? negated(term) : term;
    if (positive->kind == Kind::sum) {
      for (const Formula& inner : positive->parts) node.parts.push_back(positive == term ? inner : negated(inner));
    } else if (term->coefficient != 0) {
      node.parts.push_back(term);
    }
  }
  if (node.parts.size() < 2) return node.parts.empty() ? number_formula(0) : node.parts[0];
  for (const Formula& part : node.parts) node.size += part->size;
  return finish(std::move(node));
}

Formula call_formula(Op op, std::vector<Formula> args) {
  FormulaNode node;
  node.kind = Kind::call;
  node.op = op == Op::norm ? Op::sqrt : op;
  node.size = op == Op::pow ? 0 : 1;
  for (const Formula& arg : args) node.size += arg->size;
  node.parts = std::move(args);
  return finish(std::move(node));
}

Formula negated(const Formula& formula) { return product_formula(-1, {{formula}}); }

bool is_negative(const Formula& formula) { return formula->coefficient.sign() < 0; }

Tier top_tier(Expr e) {
  const unsigned read = e.node().tiers & ~tiers(Tier::branch);
  return static_cast<Tier>(read == 0 ? 0 : std::bit_width(read) - 1);
}

namespace {

/// With the number merged into any that the sum has.
Formula plus_number(const Formula& sum, Rational number) {
  if (number.sign() == 0) return sum;
  std::vector<Formula> terms;
  for (const Formula& term : sum->kind == Kind::sum ? sum->parts : std::vector{sum}) {
    if (term->kind == Kind::product && term->factors.empty()) {
      number = number + term->coefficient;
    } else {
      terms.push_back(term);
    }
  }
  if (number.sign() != 0) terms.push_back(number_formula(number));
  return sum_formula(terms);
}

Formula as_it_stands(Expr e, const std::vector<Formula>& args) {
  switch (e.op()) {
    case Op::number: return number_formula(e.number());
    case Op::real: return real_formula(e.literal());
    case Op::pi: return name_formula("pi");
    case Op::symbol: return name_formula(e.symbol().text());
    case Op::neg:
      if (args[0]->kind == Kind::sum) {
        std::vector<Formula> terms = sum_formula({negated(args[0])})->parts;
        std::stable_partition(terms.begin(), terms.end(), std::not_fn(is_negative));
        return sum_formula(terms);
      }
      return negated(args[0]);
    case Op::table: {
      const Lookup lookup = Lookup::of(e.node());
      FormulaNode node = *call_formula(Op::table, {plus_number(args[0], lookup.table->origin)});
      node.name = lookup.table->name;
      if (lookup.order > 0) node.parts.push_back(number_formula(lookup.order));
      return finish(std::move(node));
    }
    case Op::call: {
      std::vector<Formula> arguments;
      Formula list = args[0];
      for (; list->op == Op::pair; list = list->parts[1]) arguments.push_back(list->parts[0]);
      arguments.push_back(list);
      FormulaNode node = *call_formula(Op::call, arguments);
      node.name = callee_text(callee_of(e));
      return finish(std::move(node));
    }
    case Op::add: return sum_formula(args);
    case Op::sub: return sum_formula({args[0], negated(args[1])});
    case Op::mul: return product_formula(1, {{args[0]}, {args[1]}});
    case Op::div:
    case Op::ratio: return product_formula(1, {{args[0]}, {args[1], -1}});
    case Op::pow:
      if (const auto n = as_integer(e.arg(1)); n && *n < 100)
        return product_formula(1, {{args[0], static_cast<int>(*n)}});
      [[fallthrough]];
    default: return call_formula(e.op(), args);
  }
}

}  // namespace

Formula transcribe(Expr e, const std::vector<Formula>& args) {
  FormulaNode node = *as_it_stands(e, args);
  node.tier = top_tier(e);
  std::stable_sort(node.factors.begin(), node.factors.end(), [](const Factor& a, const Factor& b) {
    return std::pair(a.base->kind != Kind::name, a.base->tier) < std::pair(b.base->kind != Kind::name, b.base->tier);
  });
  return finish(std::move(node));
}

}  // namespace appell::algebra
