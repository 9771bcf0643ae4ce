// From a file's bytes to lines of UTF-8, and from the signs that people type or paste to those of the language.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace appell::language {

/// A file's bytes, within the limit on a model's size.
std::string read_file(const std::string& path);

/// Reads UTF-8 or UTF-16, with any line ends. A byte that is no character becomes U+FFFD.
std::vector<std::string> decode_lines(std::string_view bytes);

std::u32string to_utf32(std::string_view utf8);
std::string to_utf8(char32_t c);
/// The same for the composed and decomposed forms of an accented letter.
std::string normalized(const std::string& name);

/// The ASCII twin of a full-width or typographic sign; a character that has none stands for itself.
std::u32string ascii_twin(char32_t c);
/// What a superscript digit or minus raises, or 0.
char32_t lowered(char32_t c);
bool starts_name(char32_t c);
bool continues_name(char32_t c);

}  // namespace appell::language
