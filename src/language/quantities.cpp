// A value with a unit, and the slips that a unit beside the model's own names invites.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "algebra/evaluate.h"
#include "language/scope.h"

namespace appell::language {

using namespace algebra;

Value Scope::size_of(const std::vector<const Syntax*>& factors, const std::string& spelling) {
  Rational size = 1;
  int pis = 0;
  Measure measure{si::one, Measure::Grade::expected};
  for (const Syntax* factor : factors) {
    const UnitWord word = unit_word(factor->text).value_or(UnitWord{});
    const int power = std::stoi(factor->args[0].text);
    size = power < 0 ? size / word.factor.pow(-power) : size * word.factor.pow(power);
    pis += word.has_pi ? power : 0;
    measure.angles += word.counts == UnitWord::Counts::angle ? power : 0;
    measure.cycles += word.counts == UnitWord::Counts::cycles ? power : 0;
    if (factor->text != "deg" && factor->text != "SI" && !names_.in_library()) measure.grade = Measure::Grade::written;
    measure.dimension = measure.dimension && word.dimension
                            ? std::optional(times(*measure.dimension, *word.dimension, power))
                            : std::nullopt;
  }
  has_units_ = has_units_ || measure.grade == Measure::Grade::written;
  const Expr exact = number(size) * pow(pi(), pis);
  if (!exact.is_one()) measure.written = {spelling, constant_value(exact)};
  return Value(exact).with(measured(std::move(measure)));
}

Value Scope::unit_size(const Syntax& unit) {
  std::vector<const Syntax*> factors;
  factors.reserve(unit.args.size());
  for (const Syntax& factor : std::span(unit.args).subspan(1)) factors.push_back(&factor);
  return size_of(factors, unit.text);
}

std::string Scope::as_product(const Syntax& unit, std::size_t place) {
  const std::string value = unit.args[0].kind == Syntax::Kind::number ? unit.args[0].text : "(…)",
                    &word = unit.args[place].text;
  std::string before;
  for (const Syntax& factor : std::span(unit.args).subspan(1, place - 1)) {
    const std::string& power = factor.args[0].text;
    before += fmt::format("{}{}{}", before.empty() ? "" : "*", factor.text, power == "1" ? "" : "^" + power);
  }
  const char sign = unit.args[place].args[0].text[0] == '-' ? '/' : '*';
  return fmt::format("'{0}' is read as a unit in {1} {2}. For the model's own {0}, write {3}{4}{0}", word, value,
                     unit.text, before.empty() ? value : fmt::format("({} {})", value, before), sign);
}

Value Scope::quantity(const Syntax& syntax) {
  const Value given = evaluate(syntax.args[0]);
  std::vector<const Syntax*> words, own;
  std::string slip;
  bool after_deg = false;
  for (std::size_t i = 1; i < syntax.args.size(); ++i) {
    const Syntax& factor = syntax.args[i];
    if (factor.args.empty()) {
      if (slip.empty()) break;
      throw Error(fmt::format("the unit '{}' runs straight on into '{}', and it spells a name of the model",
                              syntax.text, factor.text),
                  fmt::format("{}. For the unit, write (… {}){}", slip, syntax.text, factor.text));
    }
    const bool is_declared = factor.text != "deg" && find(factor.text) != nullptr;
    (is_declared && after_deg ? own : words).push_back(&factor);
    if (is_declared && !after_deg) slip = as_product(syntax, i);
    if (is_declared && i == 1 && syntax.span.column != factor.span.column) {  // the span of 2m is the number's
      throw Error(
          fmt::format("'{}{}' may be a product, or a number and its unit", syntax.args[0].text, factor.text),
          fmt::format("to multiply, write {0}*{1}; for the unit, write {0} {1}", syntax.args[0].text, factor.text));
    }
    after_deg = after_deg || factor.text == "deg";
  }
  const Value size = size_of(words, syntax.text);
  Value value = combine('*', given.with(nullptr), size);
  // What has no dimension of its own is a count of that unit.
  Measure measure = given.measure ? *given.measure : Measure{};
  measure.dimension = measure.dimension.value_or(si::one);
  measure.slip = slip;
  value.measure = written_as(product_of(measured(std::move(measure)), size.measure), size.measure->written);
  if (const auto* scalar = std::get_if<Expr>(&size);
      scalar != nullptr && scalar->op() == Op::number && (scalar->number().denominator() / 5).is_integer())
    Graph::current().has_decimals = true;
  for (const Syntax* factor : own) {
    const Syntax name{Syntax::Kind::name, factor->span, factor->text, {}};
    const bool divides = factor->args[0].text[0] == '-';
    const Syntax power{Syntax::Kind::number, factor->span, factor->args[0].text.substr(divides ? 1 : 0), {}};
    const Value other =
        evaluate(power.text == "1" ? name : Syntax{Syntax::Kind::power, factor->span, "", {name, power}});
    value = combine(divides ? '/' : '*', value, other);
    if (divides && !std::get<Expr>(other).is_literal()) watch("the division", factor->span, 1 / std::get<Expr>(other));
    value.measure = written_as(value.measure, std::nullopt);
  }
  return value;
}

}  // namespace appell::language
