// Text as UTF-8, however its file was saved.
#pragma once

#include <string>
#include <string_view>

namespace appell::text {

/// A file's text. A byte-order mark names its encoding, and is dropped; UTF-16 with none starts with an ASCII
/// character. All else is UTF-8, in which any byte that UTF-8 cannot hold is read as Windows-1252, as Excel saves it.
/// Nothing is guessed from the frequency of letters: ICU's detector takes "θ=1" for EBCDIC, and a sheet of numbers for
/// UTF-16.
std::string as_utf8(std::string bytes);
bool is_ascii(std::string_view text);
/// Without blanks at its ends.
std::string_view trimmed(std::string_view text);
/// The same for all letter cases, widths and typographic signs of a text, and for any blanks at its ends.
std::string folded(std::string_view text);

/// The ASCII twin of a full-width or typographic sign, or the upright one of a formula's italic letter. A character
/// that has none stands for itself.
std::u32string ascii_twin(char32_t c);
/// The text, with twins for all that is not ASCII.
std::string with_twins(std::string_view text);
/// The text with `change` made to each line that is not ASCII.
std::string each_foreign_line(std::string text, std::string (*change)(std::string_view));

std::u32string to_utf32(std::string_view utf8);
std::string to_utf8(char32_t c);

}  // namespace appell::text
