#include "text/encoding.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>

#include <algorithm>
#include <array>

#include "appell/error.h"

namespace appell::text {
namespace {

/// What ICU's converter calls for bytes that are no character.
void as_windows_1252(const void* /*context*/, UConverterToUnicodeArgs* target, const char* bytes, std::int32_t count,
                     UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;  // it only tells of a reset or the like
  const icu::UnicodeString letters(bytes, count, "windows-1252");
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(target, letters.getBuffer(), letters.length(), 0, status);
}

/// Word and TeX set the letters of a formula in an alphabet of their own.
char32_t upright(char32_t c) {
  if (c >= U'𝐴' && c <= U'𝑍') return c - U'𝐴' + U'A';
  if (c >= U'𝑎' && c <= U'𝑧') return c - U'𝑎' + U'a';
  if (c >= U'𝛢' && c <= U'𝛺' && c != U'𝛳') return c - U'𝛢' + U'Α';
  if (c >= U'𝛼' && c <= U'𝜔') return c - U'𝛼' + U'α';
  if (c >= U'𝜖' && c <= U'𝜛') return std::u32string_view(U"ϵϑϰϕϱϖ")[c - U'𝜖'];
  return c == U'ℎ' ? U'h' : c;
}

}  // namespace

std::string as_utf8(std::string bytes) {
  const std::size_t zero = bytes.substr(0, 2).find('\0');
  const char* unmarked = zero == 0 ? "UTF-16BE" : zero == 1 ? "UTF-16LE" : "UTF-8";
  if (zero == std::string::npos && is_ascii(bytes)) return bytes;
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark = 0;
  const char* marked =
      ucnv_detectUnicodeSignature(bytes.data(), std::min<std::ptrdiff_t>(4, std::ssize(bytes)), &mark, &status);
  const icu::LocalUConverterPointer converter(ucnv_open(marked != nullptr ? marked : unmarked, &status));
  ucnv_setToUCallBack(converter.getAlias(), as_windows_1252, nullptr, nullptr, nullptr, &status);
  std::string text;
  icu::UnicodeString(bytes.data() + mark, std::ssize(bytes) - mark, converter.getAlias(), status).toUTF8String(text);
  if (U_FAILURE(status) != 0)
    throw Error("the text is past the limit of 1 GB for one that is not ASCII", "make it smaller");
  return text;
}

bool is_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return (c & 0x80) == 0; });
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string folded(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  std::string result;
  icu::Normalizer2::getNFKCCasefoldInstance(status)
      ->normalize(icu::UnicodeString::fromUTF8(with_twins(text)), status)
      .toUTF8String(result);
  return std::string(trimmed(result));
}

std::u32string ascii_twin(char32_t c) {
  if (c < 0x80) return {c == '\t' || c == '\f' || c == '\v' || c == 0x1a ? U' ' : c};
  if (c >= 0xff01 && c <= 0xff5e) return {c - 0xfee0};
  struct Twin {
    std::u32string_view signs, ascii;
  };
  // clang-format off
  static constexpr std::array<Twin, 34> twins = {{
      {U"−‐‑‒–—―﹣", U"-"}, {U"×·⋅∙∗•⨯✕✖﹡\u2062", U"*"}, {U"÷∕⁄", U"/"}, {U"﹢", U"+"}, {U"﹦", U"="},
      {U"′’‘´ʹʼ", U"'"}, {U"″ʺ", U"''"}, {U"‴", U"'''"}, {U"⁗", U"''''"}, {U"“”„", U"\""},
      {U"≤⩽", U"<="}, {U"≥⩾", U">="}, {U"《〈", U"<"}, {U"》〉", U">"}, {U"【〔", U"["}, {U"】〕", U"]"},
      {U"﹙", U"("}, {U"﹚", U")"}, {U"、﹐", U","}, {U"。", U"."}, {U"∶", U":"}, {U"∼˜〜", U"~"}, {U"…‥", U".."},
      {U"ˆ", U"^"}, {U"°˚", U" deg "}, {U"½", U"(1/2)"}, {U"⅓", U"(1/3)"}, {U"¼", U"(1/4)"}, {U"¾", U"(3/4)"},
      {U"ﬀ", U"ff"}, {U"ﬁ", U"fi"}, {U"ﬂ", U"fl"}, {U"ﬃ", U"ffi"}, {U"ﬄ", U"ffl"}}};
  // clang-format on
  for (const Twin& twin : twins) {
    if (twin.signs.find(c) != std::u32string_view::npos) return std::u32string(twin.ascii);
  }
  // What has no width is dropped, but for the soft hyphen: some PDFs give that for a minus.
  const std::uint32_t category = U_GET_GC_MASK(static_cast<UChar32>(c));
  if (category == U_GC_CF_MASK && c != 0xad) return {};
  if ((category & U_GC_Z_MASK) != 0) return U" ";
  return {upright(c)};
}

std::string with_twins(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string result;
  for (const char32_t c : to_utf32(text)) {
    for (const char32_t twin : ascii_twin(c)) result += to_utf8(twin);
  }
  return result;
}

std::string each_foreign_line(std::string text, std::string (*change)(std::string_view)) {
  if (is_ascii(text)) return text;
  std::string result;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find_first_of("\r\n"), rest.size() - 1) + 1);
    if (is_ascii(line)) {
      result += line;
    } else {
      result += change(line);
    }
    rest.remove_prefix(line.size());
  }
  return result;
}

std::u32string to_utf32(std::string_view utf8) {
  const auto letters = icu::UnicodeString::fromUTF8(utf8);
  std::u32string text;
  for (std::int32_t at = 0; at < letters.length(); at = letters.moveIndex32(at, 1))
    text += static_cast<char32_t>(letters.char32At(at));
  return text;
}

std::string to_utf8(char32_t c) {
  std::string text;
  return c < 0x80 ? std::string(1, static_cast<char>(c))
                  : icu::UnicodeString(static_cast<UChar32>(c)).toUTF8String(text);
}

}  // namespace appell::text
