#include "text/numerals.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "text/encoding.h"

namespace appell::text {
namespace {

bool all_digits(std::string_view text) { return text.find_first_not_of("0123456789") == std::string_view::npos; }
bool may_lead_groups(std::string_view digits) { return !digits.empty() && digits.size() <= 3 && digits[0] != '0'; }

/// Takes the marks out of 1,234,567, and returns the mark: 0 if there is none, and nothing if the groups are wrong.
std::optional<char> ungroup(std::string& whole) {
  const std::size_t first = whole.find_first_not_of("0123456789");
  if (first == std::string::npos) return '\0';
  const char mark = whole[first];
  if (std::string_view(".,' ").find(mark) == std::string_view::npos || !may_lead_groups(whole.substr(0, first)) ||
      (whole.size() - first) % 4 != 0)
    return std::nullopt;
  for (std::size_t at = first; at < whole.size(); at += 4) {
    if (whole[at] != mark || !all_digits(whole.substr(at + 1, 3))) return std::nullopt;
  }
  std::erase(whole, mark);
  return mark;
}

}  // namespace

std::optional<double> read_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const fast_float::parse_options options(fast_float::chars_format::general,
                                          word.find(',') == std::string_view::npos ? '.' : ',');
  double value = 0;
  const char* end = word.data() + word.size();
  const auto [stop, failure] = fast_float::from_chars_advanced(end - word.size(), end, value, options);
  if (failure == std::errc::invalid_argument) return std::nullopt;
  if (stop != end && (*stop == 'D' || *stop == 'd'))
    return read_number(std::string(word).replace(stop - word.data(), 1, "e"));
  return stop == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<Spelling> read_numeral(std::string_view cell) {
  // These part cells, where a Chinese keyboard typed them.
  if (cell.find("，") != std::string_view::npos || cell.find("、") != std::string_view::npos) return std::nullopt;
  std::string whole(trimmed(with_twins(cell))), fraction, exponent;
  const bool negative = whole.starts_with('-');
  if (negative || whole.starts_with('+')) whole.erase(0, 1);
  if (const std::size_t at = whole.find_first_of("eEdD"); at != std::string::npos) {
    exponent = "e" + whole.substr(at + 1);
    whole.erase(at);
  }
  Spelling result;
  if (const std::size_t at = whole.find_last_of(".,"); at != std::string::npos && whole.find(whole[at]) == at) {
    result.decimal = whole[at];
    fraction = whole.substr(at + 1);
    whole.erase(at);
  }
  const std::optional<char> group = ungroup(whole);
  if (!group || !all_digits(fraction)) return std::nullopt;
  if (*group == '.' || *group == ',') result.group = *group;
  result.doubtful = *group == 0 && may_lead_groups(whole) && fraction.size() == 3 && exponent.empty();

  result.digits = whole + "." + fraction + exponent;
  const std::optional<double> size = read_number(result.digits);
  if (!size) return std::nullopt;
  result.value = negative ? -*size : *size;
  return result;
}

}  // namespace appell::text
