#include "language/lexer.h"

#include <fmt/core.h>

#include "language/text.h"

namespace appell::language {
namespace {

using text::Span;

bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }

/// What to write for a character that the language does not have.
const char* cure_for(char32_t c) {
  switch (c) {
    case ';': return "write one statement a line";
    case '{':
    case '}': return "group with ( ), and write a vector in [ ]";
    case '|': return "write abs(x), or norm(v)";
    case '\\': return "a statement goes on by itself after a comma or an operator, or while a bracket is open";
    case U'√': return "write sqrt(x)";
    case 0xad: return "this soft hyphen may be a minus or nothing: type a minus, or remove it";
    default:
      return c < 0x80 ? "remove it; a comment starts with #"
                      : "write it with + - * / ^ and functions, or remove it. If you typed another sign, save the file "
                        "as UTF-8";
  }
}

class Lexer {
 public:
  Lexer(const text::Sources& sources, int source) : sources_(sources), source_(source) {}

  void read_line(const std::string& line) {
    ++line_;
    load(line);
    while (at_ < text_.size() && peek() != '#') read_token();
    const bool goes_on = tokens_.empty() || !open_.empty() || tokens_.back().kind == Token::Kind::line_end ||
                         (tokens_.back().kind == Token::Kind::sign && tokens_.back().text.find_first_of(")]'") != 0);
    if (!goes_on) tokens_.push_back({Token::Kind::line_end, "", span()});
  }

  std::vector<Token> finish() {
    if (!open_.empty()) unclosed();
    tokens_.push_back({Token::Kind::end, "", tokens_.empty() ? Span{source_, 1, 1} : tokens_.back().span});
    return std::move(tokens_);
  }

 private:
  void load(const std::string& line) {
    original_ = to_utf32(line);
    text_.clear();
    columns_.clear();
    at_ = 0;
    for (std::size_t i = 0; i < original_.size(); ++i) {
      std::u32string twin = ascii_twin(original_[i]);
      if (const char32_t low = lowered(original_[i])) {
        twin = i > 0 && lowered(original_[i - 1]) != 0 ? std::u32string{low} : std::u32string{U'^', low};
        if (i + 1 == original_.size() || lowered(original_[i + 1]) == 0) twin += ' ';
      }
      text_ += twin;
      columns_.insert(columns_.end(), twin.size(), static_cast<int>(i) + 1);
    }
    columns_.push_back(static_cast<int>(original_.size()) + 1);
  }

  [[nodiscard]] char32_t peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : 0;
  }
  [[nodiscard]] Span span() const { return {source_, line_, columns_[at_]}; }

  template <class Test>
  void take_while(std::string& text, Test test) {
    while (test(peek())) text += to_utf8(text_[at_++]);
  }

  void take(std::string& text, int count) {
    for (int i = 0; i < count; ++i) text += to_utf8(text_[at_++]);
  }

  void read_number(Token& token) {
    token.kind = Token::Kind::number;
    take_while(token.text, is_digit);
    if (peek() == '.' && peek(1) != '.') {
      take(token.text, 1);
      take_while(token.text, is_digit);
    }
    const int sign = peek(1) == '-' || peek(1) == '+' ? 1 : 0;
    if ((peek() == 'e' || peek() == 'E') && is_digit(peek(1 + sign))) {
      take(token.text, 1 + sign);
      take_while(token.text, is_digit);
    }
  }

  void read_string(Token& token) {
    token.kind = Token::Kind::string;
    const std::size_t close = text_.find('"', at_ + 1);
    if (close == std::u32string::npos) throw sources_.error(token.span, "this string is not closed", "end it with \"");
    for (int column = columns_[at_]; column + 1 < columns_[close]; ++column) token.text += to_utf8(original_[column]);
    at_ = close + 1;
  }

  void read_sign(Token& token) {
    token.kind = Token::Kind::sign;
    const char32_t c = peek();
    if (c == 0 || c == 0xfffd) {
      throw sources_.error(token.span, "this is not UTF-8 or UTF-16 text", "save the file as UTF-8");
    }
    if (std::u32string_view(U"+-*/^()[],=~<>:.'").find(c) == std::u32string_view::npos) {
      const std::string shown = c > ' ' ? "'" + to_utf8(c) + "' " : "";
      throw sources_.error(
          token.span, fmt::format("the character {}(U+{:04X}) has no meaning here", shown, static_cast<unsigned>(c)),
          cure_for(c));
    }
    if (std::u32string_view(original_).substr(token.span.column - 1).starts_with(U"——")) {
      throw sources_.error(token.span, "'——' may be one minus, two, or what a Chinese keyboard gives for '_'",
                           "type - or _");
    }
    const bool doubled = (c == '*' || c == '.' || c == '=') && peek(1) == c;
    take(token.text, doubled || ((c == '<' || c == '>') && peek(1) == '=') ? 2 : 1);
    if (token.text == "**") token.text = "^";
    if (c == '(' || c == '[') open(token);
    if (c == ')' || c == ']') close(token);
  }

  void open(const Token& token) {
    open_.push_back(token);
    if (open_.size() > max_depth) {
      throw sources_.error(token.span, "brackets are past the limit of 500 deep", "name the inner parts with 'let'");
    }
  }

  void close(const Token& token) {
    if (open_.empty())
      throw sources_.error(token.span, fmt::format("this '{}' closes nothing", token.text), "remove it");
    if ((open_.back().text == "(") != (token.text == ")")) unclosed();
    open_.pop_back();
  }

  [[noreturn]] void unclosed() const {
    const Token& token = open_.back();
    throw sources_.error(token.span, fmt::format("this '{}' is never closed", token.text),
                         fmt::format("add the missing '{}'", token.text == "(" ? ")" : "]"));
  }

  void read_token() {
    const char32_t c = peek();
    Token token{Token::Kind::name, "", span()};
    if (c == ' ') {
      ++at_;
      return;
    }
    token.spaced = token.span.column == 1 || ascii_twin(original_[token.span.column - 2]) == U" ";
    if (c == '"' && at_ > 0 &&
        (continues_name(text_[at_ - 1]) || text_[at_ - 1] == ')' || text_[at_ - 1] == ']')) {  // x" is a double prime
      tokens_.insert(tokens_.end(), 2, {Token::Kind::sign, "'", span()});
      ++at_;
      return;
    }
    if (is_digit(c) || (c == '.' && is_digit(peek(1)))) {
      read_number(token);
    } else if (starts_name(c)) {
      take_while(token.text, continues_name);
      token.text = normalized(token.text);
    } else if (c == '"') {
      read_string(token);
    } else {
      read_sign(token);
    }
    tokens_.push_back(std::move(token));
  }

  const text::Sources& sources_;
  int source_, line_ = 0;
  std::u32string original_, text_;  // the line, and the line with ASCII twins
  std::vector<int> columns_;        // where each character of the latter came from
  std::size_t at_ = 0;
  std::vector<Token> tokens_, open_;
};

}  // namespace

std::vector<Token> tokenize(std::string_view bytes, const std::string& name, text::Sources& sources) {
  const std::vector<std::string> lines = decode_lines(bytes);
  return tokenize(lines, sources.add(name, lines), sources);
}

std::vector<Token> tokenize(const std::vector<std::string>& lines, int source, const text::Sources& sources) {
  Lexer lexer(sources, source);
  for (const std::string& line : lines) lexer.read_line(line);
  return lexer.finish();
}

}  // namespace appell::language
