#pragma once

#include "text/source.h"

namespace appell::language {

constexpr int max_depth = 500;

struct Token {
  enum class Kind { name, number, string, sign, line_end, end };

  Kind kind = Kind::end;
  std::string text;
  text::Span span;
  bool spaced = false;  ///< a blank or the start of a line comes before it
};

/// Adds the text to the sources, and cuts it into tokens. Brackets are known to match, and a line end is a token only
/// where a statement ends.
std::vector<Token> tokenize(std::string_view bytes, const std::string& name, text::Sources& sources);
/// The same for the lines of a source that is there already.
std::vector<Token> tokenize(const std::vector<std::string>& lines, int source, const text::Sources& sources);

}  // namespace appell::language
