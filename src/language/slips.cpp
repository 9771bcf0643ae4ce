#include "language/slips.h"

#include <fmt/core.h>

#include <algorithm>

#include "text/numerals.h"

namespace appell::language {
namespace {

/// A bracket, and the places of its own commas among the tokens.
struct Bracket {
  std::size_t open = 0;
  std::vector<std::size_t> commas = {};
};

class Commas {
 public:
  explicit Commas(const std::vector<Token>& tokens) : tokens_(tokens) {}

  /// The comma of a closed bracket that may be a decimal mark.
  [[nodiscard]] std::optional<std::size_t> doubtful(const Bracket& bracket) const {
    const std::string& before = tokens_[bracket.open == 0 ? 0 : bracket.open - 1].text;
    // With a decimal comma, any other function would have an argument too many, and a vector of two would have one.
    const bool is_vector = tokens_[bracket.open].text == "[";
    if (bracket.commas.size() < 2 || !(is_vector || before == "min" || before == "max" || before == "pick"))
      return std::nullopt;
    const auto tight =
        std::count_if(bracket.commas.begin(), bracket.commas.end(), [&](std::size_t at) { return touches_next(at); });
    const bool spaced = tight < std::ssize(bracket.commas);
    for (const std::size_t at : bracket.commas) {
      if (!joins_digits(at)) continue;
      const std::string &whole = tokens_[at - 1].text, &fraction = tokens_[at + 1].text;
      const bool in_a_list = joins_digits(at + 2) || (at > 2 && joins_digits(at - 2));
      const bool spells_g = whole == "9" && (fraction == "81" || fraction.starts_with("80"));
      const bool as_gravity = in_gravity(bracket) && (whole != "0" || tokens_[at - 2].text == "-");
      if (spells_g || as_gravity || (spaced && !in_a_list)) return at;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool touches_next(std::size_t i) const {
    const text::Span span = tokens_[i].span, next = tokens_[i + 1].span;
    return next.line == span.line && next.column == span.column + std::ssize(tokens_[i].text);
  }

  [[nodiscard]] bool joins_digits(std::size_t at) const {
    const auto is_number_without = [&](std::size_t i, const char* marks) {
      return tokens_[i].kind == Token::Kind::number && tokens_[i].text.find_first_of(marks) == std::string::npos;
    };
    return at + 1 < tokens_.size() && tokens_[at].text == "," && is_number_without(at - 1, ".eE") &&
           is_number_without(at + 1, ".") && tokens_[at + 1].text != "0" && touches_next(at - 1) && touches_next(at);
  }

  [[nodiscard]] bool in_gravity(const Bracket& bracket) const {
    std::size_t first = bracket.open;
    while (first > 0 && tokens_[first - 1].kind != Token::Kind::line_end) --first;
    return tokens_[first].text == "gravity";
  }

  const std::vector<Token>& tokens_;
};

const Syntax& unsigned_part(const Syntax& term) {
  const Syntax* part = &term;
  while (part->kind == Syntax::Kind::negate) part = part->args.data();
  return *part;
}

/// More than a whole turn, and so hardly an angle in radians.
bool looks_like_degrees(const Syntax& term) {
  constexpr double whole_turn = 6.3;
  const Syntax& size = unsigned_part(term);
  return size.kind == Syntax::Kind::number && text::read_number(size.text) > whole_turn;
}

}  // namespace

void refuse_decimal_commas(const std::vector<Token>& tokens, const text::Sources& sources) {
  std::vector<Bracket> open;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view sign = tokens[i].kind == Token::Kind::sign ? std::string_view(tokens[i].text) : "";
    if (sign == "(" || sign == "[") open.push_back({i});
    if (sign == "," && !open.empty()) open.back().commas.push_back(i);
    if (sign != ")" && sign != "]") continue;
    if (const std::optional<std::size_t> at = Commas(tokens).doubtful(open.back())) {
      const std::string &whole = tokens[*at - 1].text, &fraction = tokens[*at + 1].text;
      throw sources.error(tokens[*at].span, fmt::format("'{},{}' may be one number or two", whole, fraction),
                          fmt::format("write {0}.{1} for one, or '{0}, {1}' with a blank for two", whole, fraction));
    }
    open.pop_back();
  }
}

void refuse_loose_unit(const Syntax& whole, const text::Sources& sources) {
  const Syntax& unit = unsigned_part(whole.args.back());
  if (unit.kind != Syntax::Kind::unit) return;
  const char sign = whole.kind == Syntax::Kind::power ? '^' : whole.text.back();
  const bool is_sum = sign == '+' || sign == '-';
  if (sign == '*' || (sign == '/' && unsigned_part(whole.args[whole.args.size() - 2]).kind == Syntax::Kind::unit))
    return;
  if (is_sum && (unit.args.size() > 2 || unit.text != "deg" ||
                 std::none_of(whole.args.begin(), whole.args.end() - 1, looks_like_degrees)))
    return;
  throw sources.error(unit.args[1].span,
                      fmt::format("this '{1}' may apply to all of a {0} b, or to b alone", sign, unit.text),
                      fmt::format("write (a {0} b) {1}, or a {0} (b {1})", sign, unit.text));
}

}  // namespace appell::language
