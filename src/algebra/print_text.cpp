#include <fmt/format.h>
#include <fmt/ranges.h>

#include "algebra/expr.h"
#include "algebra/formula.h"

namespace appell::algebra {
namespace {

using Kind = FormulaNode::Kind;

/// As the base or exponent of a power, or with `tight` false as a factor.
std::string operand(const Formula& formula, bool tight) {
  const bool natural = formula->kind == Kind::product && formula->factors.empty() &&
                       formula->coefficient.is_integer() && !is_negative(formula);
  const bool bare =
      natural || formula->kind == Kind::name || (formula->kind == Kind::call && !(tight && formula->op == Op::pow));
  return bare ? to_text(formula) : "(" + to_text(formula) + ")";
}

/// A term without its sign.
std::string magnitude(const Formula& term) {
  if (term->kind != Kind::product) return to_text(term);
  const Numeral digits = numeral(term->coefficient);
  std::vector<std::string> above, below;
  if (!digits.above.empty()) above.push_back(digits.above);
  if (!digits.below.empty()) below.push_back(digits.below);
  for (const Factor& factor : term->factors) {
    const int n = std::abs(factor.exponent);
    (factor.exponent > 0 ? above : below).push_back(operand(factor.base, n > 1) + (n > 1 ? fmt::format("^{}", n) : ""));
  }
  std::string text = above.empty() ? "1" : fmt::format("{}", fmt::join(above, "*"));
  if (below.size() == 1) text += "/" + below[0];
  if (below.size() > 1) text += fmt::format("/({})", fmt::join(below, "*"));
  return text;
}

std::string call(const FormulaNode& node) {
  if (node.op == Op::pow) return operand(node.parts[0], true) + "^" + operand(node.parts[1], true);
  std::vector<std::string> args;
  args.reserve(node.parts.size());
  for (const Formula& part : node.parts) args.push_back(to_text(part));
  if (node.op == Op::if_less || node.op == Op::if_at_most) {
    return fmt::format("if({} {} {}, {}, {})", args[0], node.op == Op::if_less ? "<" : "<=", args[1], args[2], args[3]);
  }
  return fmt::format("{}({})", node.op >= Op::table ? node.name : function_name(node.op), fmt::join(args, ", "));
}

}  // namespace

std::string to_text(const Formula& formula) {
  switch (formula->kind) {
    case Kind::name: return formula->name;
    case Kind::call: return call(*formula);
    case Kind::product: return (is_negative(formula) ? "-" : "") + magnitude(formula);
    default: break;
  }
  std::string text;
  for (const Formula& term : formula->parts) {
    text += text.empty() ? to_text(term) : (is_negative(term) ? " - " : " + ") + magnitude(term);
  }
  return text;
}

}  // namespace appell::algebra
