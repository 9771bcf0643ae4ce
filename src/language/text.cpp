#include "language/text.h"

#include <fmt/core.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include "appell/error.h"

namespace appell::language {
namespace {

bool is_among(char32_t c, std::uint32_t categories) {
  return (U_GET_GC_MASK(static_cast<UChar32>(c)) & categories) != 0;
}

}  // namespace

bool is_urdf(const std::string& name, std::string_view bytes) {
  using namespace std::string_view_literals;
  const std::size_t first = bytes.substr(0, 4096).find_first_not_of("\0 \t\r\n\xef\xbb\xbf\xfe\xff"sv);
  const std::string lower = folded(name);
  return lower.ends_with(".urdf") ||
         (!lower.ends_with(".mech") && first != std::string_view::npos && bytes[first] == '<');
}

std::string read_model(const std::string& path, const text::Files& files) {
  const bool is_mech = folded(path).ends_with(".mech");  // any other may turn out to be a URDF
  return files.read({path, is_mech ? "a model" : "a URDF", is_mech ? max_model_bytes : max_urdf_bytes, true}).bytes;
}

std::vector<std::string> decode_lines(std::string_view bytes) {
  if (bytes.size() > max_model_bytes)
    throw Error("the model is past the limit of 16 MB", "write what repeats as a 'for' loop");
  for (const char* mark : {"{\\rtf", "PK\3\4", "\xd0\xcf\x11\xe0", "%PDF"}) {
    if (bytes.starts_with(mark)) throw Error("the model is a formatted document, not text", "save it as plain text");
  }
  std::vector<std::string> lines(1);
  char32_t previous = 0;
  std::u32string letters = to_utf32(as_utf8(std::string(bytes)));
  letters.erase(letters.find_last_not_of(U'\0') + 1);  // the zeros that pad a block
  for (const char32_t c : letters) {
    // Unicode's own line ends show as such in an editor, and so must end a comment.
    if (c == '\r' || (c == '\n' && previous != '\r') || c == 0x2028 || c == 0x2029) {
      lines.emplace_back();
    } else if (c != '\n' && c != 0xfeff) {
      lines.back() += to_utf8(c);
    }
    previous = c;
  }
  return lines;
}

std::string normalized(const std::string& name) {
  if (text::is_ascii(name)) return name;
  UErrorCode status = U_ZERO_ERROR;
  std::string composed;
  icu::Normalizer2::getNFCInstance(status)
      ->normalize(icu::UnicodeString::fromUTF8(name), status)
      .toUTF8String(composed);
  return composed;
}

char32_t lowered(char32_t c) {
  const std::size_t at = std::u32string_view(U"⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺").find(c);
  return at == std::u32string_view::npos ? 0 : std::u32string_view(U"0123456789-+")[at];
}

bool starts_name(char32_t c) { return c == '_' || is_among(c, U_GC_L_MASK); }

bool continues_name(char32_t c) {
  const bool subscript = c >= U'₀' && c <= U'₉';
  return starts_name(c) || subscript || is_among(c, U_GC_M_MASK | U_GC_ND_MASK);
}

}  // namespace appell::language
