#include "language/unit_syntax.h"

#include <fmt/core.h>

#include <algorithm>

#include "language/units.h"

namespace appell::language {
namespace {

constexpr std::size_t max_factors = 20, max_power_digits = 2;

class UnitTokens {
 public:
  explicit UnitTokens(const std::vector<Token>& tokens) : tokens_(tokens) {}

  [[nodiscard]] const Token& operator[](std::size_t at) const { return tokens_[std::min(at, tokens_.size() - 1)]; }
  [[nodiscard]] bool is_name(std::size_t at) const { return (*this)[at].kind == Token::Kind::name; }
  [[nodiscard]] bool is_sign(std::size_t at, std::string_view signs) const {
    const Token& token = (*this)[at];
    return token.kind == Token::Kind::sign && token.text.size() == 1 &&
           signs.find(token.text) != std::string_view::npos;
  }
  [[nodiscard]] bool is_tight(std::size_t at, std::string_view signs) const {
    return is_sign(at, signs) && !(*this)[at].spaced && !(*this)[at + 1].spaced;
  }
  /// A word that is called, indexed or differentiated is a name.
  [[nodiscard]] bool is_word(std::size_t at) const {
    return is_name(at) && !is_sign(at + 1, "([.'") && unit_word((*this)[at].text).has_value();
  }
  [[nodiscard]] bool may_follow_in(std::size_t at) const {
    const std::string& text = (*this)[at].text;
    return is_name(at) ? text != "and" && text != "or" : text == "1" && is_sign(at + 1, "/");
  }

  /// Reads a word and its whole power, if that is what stands here.
  bool word(std::size_t& at, int sign, std::vector<Syntax>& factors) const {
    if (!is_word(at)) return false;
    std::size_t end = at + 1;
    int power = 1;
    if (is_tight(end, "^")) {
      const bool bracketed = is_sign(end + 1, "("), negative = is_sign(end + (bracketed ? 2 : 1), "-");
      const std::size_t number = end + 1 + (bracketed ? 1 : 0) + (negative ? 1 : 0);
      const std::string& digits = (*this)[number].text;
      if ((*this)[number].kind != Token::Kind::number || digits.size() > max_power_digits ||
          digits.find('.') != std::string::npos || (bracketed && !is_sign(number + 1, ")")))
        return false;
      end = number + (bracketed ? 2 : 1);
      power = std::stoi(digits) * (negative ? -1 : 1);
    }
    if (is_sign(end, "^")) return false;
    factors.push_back(factor(at, sign * power));
    at = end;
    return true;
  }

  /// Reads each further `*word`, `/word` and `/(word*word)`.
  void further(std::size_t& at, int outer, std::vector<Syntax>& factors, bool may_group) const {
    while (is_tight(at, "*/") && factors.size() < max_factors) {
      const int sign = (*this)[at].text == "/" ? -outer : outer;
      std::size_t end = at + 1;
      std::vector<Syntax> more;
      if (may_group && is_tight(end, "(")) {
        if (!word(++end, sign, more)) return;
        further(end, sign, more, false);
        if (!is_sign(end, ")") || is_sign(end + 1, "^'.")) return;
        ++end;
      } else if (!word(end, sign, more)) {
        return;
      }
      factors.insert(factors.end(), more.begin(), more.end());
      at = end;
    }
  }

  [[nodiscard]] Syntax factor(std::size_t at, int power) const {
    const Token& token = (*this)[at];
    return {
        Syntax::Kind::factor, token.span, token.text, {{Syntax::Kind::number, token.span, std::to_string(power), {}}}};
  }

  [[nodiscard]] Syntax unit(Syntax value, std::size_t first, std::size_t end,
                            const std::vector<Syntax>& factors) const {
    Syntax result{Syntax::Kind::unit, (*this)[first].span, "", {}};
    for (std::size_t i = first; i < end; ++i) result.text += (*this)[i].text;
    result.args.push_back(std::move(value));
    result.args.insert(result.args.end(), factors.begin(), factors.end());
    return result;
  }

 private:
  const std::vector<Token>& tokens_;
};

}  // namespace

bool starts_unit(const std::vector<Token>& tokens, std::size_t at) {
  const UnitTokens all(tokens);
  if (!all.is_name(at)) return false;
  if (all[at].text == "deg") return true;
  if ((all[at - 1].kind != Token::Kind::number && !all.is_sign(at - 1, ")]")) || !all.is_word(at)) return false;
  // An `in` before a unit is an output's, unless that unit is the output's `in`.
  return all[at].text != "in" || !all.may_follow_in(at + 1) || (all[at + 1].text == "in" && all.may_follow_in(at + 2));
}

Syntax parse_unit(Syntax value, const std::vector<Token>& tokens, std::size_t& at, const text::Sources& sources) {
  const UnitTokens all(tokens);
  const std::size_t first = at;
  std::vector<Syntax> factors;
  if (all[at].text == "deg") {  // a power after it is the whole angle's
    factors.push_back(all.factor(at++, 1));
  } else if (!all.word(at, 1, factors)) {
    throw sources.error(
        all[at].span, fmt::format("this power may apply to '{}' alone, or to its number too", all[at].text),
        fmt::format("write a whole power with no blank, as in 3 {0}^2, or write (3 {0})^2", all[at].text));
  }
  all.further(at, 1, factors, true);
  if (all.is_tight(at, "*/") && all.is_name(at + 1))
    factors.push_back({Syntax::Kind::factor, all[at + 1].span, all[at].text + all[at + 1].text, {}});
  Syntax result = all.unit(std::move(value), first, at, factors);
  if (!all[first].spaced && all[first - 1].kind == Token::Kind::number) result.span = all[first - 1].span;
  return result;
}

Syntax parse_conversion(const std::vector<Token>& tokens, std::size_t& at, const text::Sources& sources) {
  const UnitTokens all(tokens);
  const std::size_t first = ++at;
  const bool is_inverse = all[at].text == "1" && all.is_sign(at + 1, "/");
  std::vector<Syntax> factors;
  if (is_inverse) ++at;
  if (is_inverse || all.word(at, 1, factors)) all.further(at, 1, factors, true);
  if (!factors.empty() && !all.is_sign(at, "*/^"))
    return all.unit({Syntax::Kind::number, all[first].span, "1", {}}, first, at, factors);
  const Token& found = all[all.is_sign(at, "*/") ? at + 1 : at];
  const std::optional<std::string> meant = unit_meant_by(found.text);
  throw sources.error(found.span, fmt::format("'in' needs a unit, and '{}' is none", found.text),
                      meant ? "write " + *meant : "write one with no blank, as mm, deg or kN*m");
}

}  // namespace appell::language
