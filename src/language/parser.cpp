#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "algebra/expr.h"
#include "language/slips.h"

namespace appell::language {
namespace {

using Kind = Syntax::Kind;
using Form = StatementKind::Form;

Syntax wrap(Kind kind, text::Span span, std::string text, Syntax inner) {
  Syntax outer{kind, span, std::move(text), {}};
  outer.args.push_back(std::move(inner));
  return outer;
}

class Parser {
 public:
  Parser(const std::vector<Token>& tokens, const text::Sources& sources) : tokens_(tokens), sources_(sources) {
    refuse_decimal_commas(tokens, sources);
  }

  std::vector<Statement> block(const Grammar& grammar, const Token* loop) {
    const Deeper deeper(*this);
    std::vector<Statement> statements;
    while (peek().kind != Token::Kind::end) {
      if (peek().kind == Token::Kind::name && peek().text == "end") {
        if (loop == nullptr) throw sources_.error(peek().span, "this 'end' closes no 'for'", "remove it");
        next();
        return statements;
      }
      statements.push_back(statement(grammar));
      end_line();
    }
    if (loop != nullptr) throw sources_.error(loop->span, "this 'for' is never closed", "add a line with 'end'");
    return statements;
  }

  Syntax expression() {
    const Deeper deeper(*this);
    Syntax left = chain("+-", &Parser::product);
    return compares() ? comparison(std::move(left)) : left;
  }

  std::vector<Item> equations() {
    std::vector<Item> all;
    do {
      Syntax left = expression();
      expect("=");
      all.push_back({std::move(left), expression(), false});
    } while (accept(","));
    return all;
  }

  Item item() {
    if (peek().kind != Token::Kind::name) unexpected("a name");
    Item result{postfix(), std::nullopt, is("~")};
    if (accept("=") || accept("~")) result.value = expression();
    return result;
  }

  void end_line() {
    if (peek().kind == Token::Kind::end) return;
    if (peek().kind != Token::Kind::line_end) unexpected("the end of the line");
    next();
  }

  void end_text() {
    end_line();
    if (peek().kind != Token::Kind::end) unexpected("the end");
  }

 private:
  /// Bounds the depth of the tree, and so of every recursion over it.
  class Deeper {
   public:
    explicit Deeper(Parser& parser) : parser_(parser), before_(parser.depth_) { again(); }
    Deeper(const Deeper&) = delete;
    Deeper& operator=(const Deeper&) = delete;
    ~Deeper() { parser_.depth_ = before_; }
    void again() const {
      if (++parser_.depth_ <= 2 * max_depth + 20) return;
      throw parser_.sources_.error(parser_.peek().span, "nesting is past the limit of 500 deep",
                                   "name the inner parts with 'let'");
    }

   private:
    Parser& parser_;
    int before_;
  };

  [[nodiscard]] const Token& peek() const { return tokens_[at_]; }
  const Token& next() { return tokens_[peek().kind == Token::Kind::end ? at_ : at_++]; }
  [[nodiscard]] bool is(std::string_view sign) const { return peek().kind == Token::Kind::sign && peek().text == sign; }

  [[nodiscard]] bool compares() const { return is("<") || is("<=") || is(">") || is(">=") || is("=="); }

  Syntax comparison(Syntax left) {
    const Token& sign = next();
    Syntax result = wrap(Kind::compare, sign.span, sign.text, std::move(left));
    result.args.push_back(chain("+-", &Parser::product));
    return result;
  }

  void comparisons(Statement& statement) {
    do {
      Syntax left = chain("+-", &Parser::product);
      if (!compares()) unexpected("a comparison, as in r > 0,");
      while (compares())
        left = statement.items.emplace_back(Item{comparison(left), std::nullopt, false}).target.args[1];
    } while (accept(","));
  }

  bool accept(std::string_view sign) {
    if (!is(sign)) return false;
    next();
    return true;
  }

  void expect(std::string_view sign) {
    if (!accept(sign)) unexpected(fmt::format("'{}'", sign));
  }

  [[noreturn]] void unexpected(const std::string& wanted) const {
    const Token& found = peek();
    const Token& before = tokens_[at_ == 0 ? 0 : at_ - 1];
    const bool after_value = before.kind != Token::Kind::sign || before.text.find_first_of(")]'") == 0;
    const bool starts_value =
        found.kind == Token::Kind::name || found.kind == Token::Kind::number || is("(") || is("[");
    std::string cure = fmt::format("write {} here", wanted);
    const Token& function = at_ > 2 && tokens_[at_ - 2].text == "^" ? tokens_[at_ - 3] : before;
    if (starts_value && function.kind == Token::Kind::name && algebra::function_named(function.text)) {
      cure = fmt::format("write the argument in brackets, and any power after them: {}(x)^2", function.text);
    } else if (at_ > 1 && after_value && starts_value && before.kind != Token::Kind::line_end) {
      cure = fmt::format("to multiply, write * before '{}'; to list, write a comma", found.text);
    } else if (before.span.line < found.span.line && before.kind == Token::Kind::sign && !after_value) {
      cure = fmt::format("line {} ends in '{}', so its statement goes on here", before.span.line, before.text);
    } else if (is("'") && before.text == "=") {
      cure = "write a string in double quotes";
    } else if (found.kind == Token::Kind::number && before.text == ",") {
      cure = "write decimals with a point, as in 1.5";
    }
    const std::string shown = found.kind >= Token::Kind::line_end ? "the end of the line" : "'" + found.text + "'";
    throw sources_.error(found.span, fmt::format("expected {}, and found {}", wanted, shown), cure);
  }

  void arguments(Syntax& into, std::string_view close) {
    while (!accept(close)) {
      into.args.push_back(expression());
      if (!accept(",") && !is(close)) unexpected(fmt::format("',' or '{}'", close));
    }
  }

  Syntax name() {
    if (peek().kind != Token::Kind::name) unexpected("a name");
    const Token& token = next();
    Syntax result{Kind::name, token.span, token.text, {}};
    while (accept("[")) {
      result.args.push_back(expression());
      expect("]");
    }
    return result;
  }

  Syntax primary() {
    const Token& token = peek();
    if (token.kind == Token::Kind::number || token.kind == Token::Kind::string) {
      return {next().kind == Token::Kind::number ? Kind::number : Kind::string, token.span, token.text, {}};
    }
    if (accept("(")) {
      Syntax inner = expression();
      expect(")");
      return inner;
    }
    Syntax result{Kind::list, token.span, "", {}};
    if (accept("[")) {
      arguments(result, "]");
      return result;
    }
    if (token.kind != Token::Kind::name) unexpected("a value");
    result = name();
    if (!accept("(")) return result;
    result = wrap(Kind::call, token.span, token.text, std::move(result));
    arguments(result, ")");
    return result;
  }

  Syntax postfix() {
    Syntax value = primary();
    for (const Deeper deeper(*this);; deeper.again()) {
      const text::Span span = value.span;
      if (is("'")) {
        value = wrap(Kind::prime, span, "", std::move(value));
        while (accept("'")) value.text += '\'';
        if (value.args[0].kind == Kind::name && accept("(")) {
          value.kind = Kind::method;
          arguments(value, ")");
        }
      } else if (accept(".")) {
        if (peek().kind != Token::Kind::name) unexpected("the name of a member");
        const Token& member = next();
        value = wrap(is("(") ? Kind::method : Kind::member, member.span, member.text, std::move(value));
        if (accept("(")) {
          arguments(value, ")");
        } else if (accept("[")) {
          value.kind = Kind::method;
          value.text += "[]";
          value.args.push_back(expression());
          expect("]");
        }
      } else if (peek().kind == Token::Kind::name && peek().text == "deg") {
        next();
        value = wrap(Kind::degrees, span, "", std::move(value));
      } else {
        return value;
      }
    }
  }

  void check_degrees(const Syntax& whole) const {
    const Token& last = tokens_[at_ - 1];
    const Syntax& operand = whole.args.back();
    const bool has_degrees = (operand.kind == Kind::negate ? operand.args[0] : operand).kind == Kind::degrees;
    if (has_degrees && last.kind == Token::Kind::name) refuse_loose_degrees(whole, last, sources_);
  }

  Syntax unary() {
    const text::Span span = peek().span;
    if (is("-") || is("+")) {
      const Deeper deeper(*this);
      return next().text == "+" ? unary() : wrap(Kind::negate, span, "", unary());
    }
    Syntax base = postfix();
    if (!is("^")) return base;
    const Deeper deeper(*this);
    Syntax power = wrap(Kind::power, next().span, "", std::move(base));
    power.args.push_back(unary());
    check_degrees(power);
    return power;
  }

  Syntax product() { return chain("*/", &Parser::unary); }

  Syntax chain(std::string_view signs, Syntax (Parser::*operand)()) {
    const auto goes_on = [&] { return is(signs.substr(0, 1)) || is(signs.substr(1)); };
    const text::Span span = peek().span;
    Syntax result = (this->*operand)();
    if (goes_on()) result = wrap(Kind::chain, span, "", std::move(result));
    while (goes_on()) {
      result.text += next().text;
      result.args.push_back((this->*operand)());
      check_degrees(result);
    }
    return result;
  }

  void element(Statement& statement) {
    if (statement.kind->form == Form::named || !is("(")) statement.name = name();
    expect("(");
    while (!accept(")")) {
      if (peek().kind != Token::Kind::name) unexpected("a key, as in 'at = …',");
      Item key{name(), std::nullopt, false};
      expect("=");
      key.value = expression();
      statement.items.push_back(std::move(key));
      if (!accept(",") && !is(")")) unexpected("',' or ')'");
    }
  }

  void equation(Statement& statement) {
    Syntax left = expression();
    if (left.kind == Kind::name && accept(":")) statement.name = std::exchange(left, expression());
    if (left.kind == Kind::compare) {
      throw sources_.error(left.span, fmt::format("a constraint is an equation, and this has '{}'", left.text),
                           "write it as lhs = rhs");
    }
    expect("=");
    statement.items.push_back({std::move(left), expression(), false});
  }

  void loop(Statement& statement, const Grammar& grammar, const Token& word) {
    statement.name = name();
    if (peek().text != "in") throw sources_.error(peek().span, "expected 'in'", "write a loop as: for i in 1..n");
    next();
    Syntax from = expression();
    expect("..");
    statement.items.push_back({std::move(from), expression(), false});
    end_line();
    statement.body = block(grammar, &word);
  }

  [[noreturn]] void unknown(const Token& word, const Grammar& grammar) const {
    std::vector<std::string> known;
    for (const StatementKind& kind : grammar) known.emplace_back(kind.word);
    known.emplace_back("end");
    throw sources_.error(
        word.span, fmt::format("no statement starts with '{}'", word.text),
        text::suggestion(word.text, known, "start with a word such as param, coord, let, body or force"));
  }

  Statement statement(const Grammar& grammar) {
    const Token& word = next();
    const auto kind = std::ranges::find(grammar, word.text, &StatementKind::word);
    if (word.kind != Token::Kind::name || kind == grammar.end()) unknown(word, grammar);
    Statement result{&*kind, word.text, word.span, std::nullopt, {}, {}};
    switch (kind->form) {
      case Form::list: do { result.items.push_back(item());
        } while (accept(","));
        break;
      case Form::named:
      case Form::nameable: element(result); break;
      case Form::expression: result.items.push_back({expression(), std::nullopt, false}); break;
      case Form::equation: equation(result); break;
      case Form::comparisons: comparisons(result); break;
      case Form::loop: loop(result, grammar, word); break;
    }
    return result;
  }

  const std::vector<Token>& tokens_;
  const text::Sources& sources_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

std::vector<Statement> parse_statements(const std::vector<Token>& tokens, const text::Sources& sources,
                                        const Grammar& grammar) {
  return Parser(tokens, sources).block(grammar, nullptr);
}

Syntax parse_expression(const std::vector<Token>& tokens, const text::Sources& sources) {
  Parser parser(tokens, sources);
  Syntax expression = parser.expression();
  parser.end_text();
  return expression;
}

std::vector<Item> parse_equations(const std::vector<Token>& tokens, const text::Sources& sources) {
  Parser parser(tokens, sources);
  std::vector<Item> equations = parser.equations();
  parser.end_text();
  return equations;
}

Item parse_setting(const std::vector<Token>& tokens, const text::Sources& sources) {
  Parser parser(tokens, sources);
  Item setting = parser.item();
  if (!setting.value) throw sources.error(setting.target.span, "this sets nothing", "write name=value, or name~guess");
  parser.end_text();
  return setting;
}

}  // namespace appell::language
