// From a model's file to lines of UTF-8, and the characters that its names and powers are made of.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/encoding.h"
#include "text/files.h"

namespace appell::language {

using text::as_utf8, text::ascii_twin, text::folded, text::to_utf32, text::to_utf8, text::trimmed, text::with_twins;

constexpr std::size_t max_model_bytes = 16 << 20;
constexpr std::size_t max_urdf_bytes = 64 << 20;

/// Whether what is given as a model is a URDF: by its ending, or if that does not tell, because it starts as XML does.
bool is_urdf(const std::string& name, std::string_view bytes);
/// A file's bytes, within the limit on the size of a model or a URDF.
std::string read_model(const std::string& path, const text::Files& files);

/// The lines of a text, whichever line ends it has.
std::vector<std::string> decode_lines(std::string_view bytes);

/// The same for the composed and decomposed forms of an accented letter.
std::string normalized(const std::string& name);

/// What a superscript digit or sign raises, or 0.
char32_t lowered(char32_t c);
bool starts_name(char32_t c);
bool continues_name(char32_t c);

}  // namespace appell::language
