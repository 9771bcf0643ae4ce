// The text of a model as a tree, before any name has a meaning.
#pragma once

#include <functional>
#include <optional>

#include "language/lexer.h"

namespace appell::language {

struct Syntax {
  enum class Kind {
    number,
    string,
    name,  ///< `args` are its indices
    list,
    call,    ///< args[0] is the function's name
    member,  ///< `text` of args[0]
    /// `text` of args[0], called with the rest; or indexed by it, where `text` ends in []. In V'(r), `text` is the
    /// primes
    method,
    prime,  ///< `text` holds the primes
    degrees,
    negate,
    chain,  ///< of sums or of products: `text` holds the sign before each argument but the first
    power,
    compare,
  };

  Kind kind = Kind::number;
  text::Span span;
  std::string text;
  std::vector<Syntax> args;
};

/// `target = value`, `target ~ value`, or a target alone. Also a key and its value, and an equation's two sides.
struct Item {
  Syntax target;
  std::optional<Syntax> value;
  bool guess = false;
};

class Reader;
struct Statement;

/// A row of the table of statements: how one is written, and what reading it does.
struct StatementKind {
  enum class Form {
    list,         ///< word a = 1, b ~ 2, c
    named,        ///< word name(key = value, …)
    nameable,     ///< the same, where the name may be left out
    expression,   ///< word x + y
    equation,     ///< word name: x = y, where the name may be left out
    comparisons,  ///< word a < b <= c, d > e; each comparison is an item
    loop,         ///< word i in 1..n, then statements up to `end`, in a scope of their own
  };

  std::string_view word;
  Form form = Form::list;
  std::function<void(Reader&, const Statement&)> read;
};

using Grammar = std::vector<StatementKind>;

struct Statement {
  const StatementKind* kind = nullptr;
  std::string word;
  text::Span span;
  std::optional<Syntax> name;
  std::vector<Item> items;
  std::vector<Statement> body;  ///< of a loop, whose one item holds its two ends
};

std::vector<Statement> parse_statements(const std::vector<Token>& tokens, const text::Sources& sources,
                                        const Grammar& grammar);
Syntax parse_expression(const std::vector<Token>& tokens, const text::Sources& sources);
/// The text of `--at` or of `--require`: equations between commas.
std::vector<Item> parse_equations(const std::vector<Token>& tokens, const text::Sources& sources);
/// The text of `--set`.
Item parse_setting(const std::vector<Token>& tokens, const text::Sources& sources);

}  // namespace appell::language
