// Numbers as programs write them, and as the cells of a spreadsheet spell them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace appell::text {

/// A finite number that is the whole word, such as -1.5E+03. It may have a plus, a decimal comma or Fortran's D.
std::optional<double> read_number(std::string_view word);

struct Spelling {
  double value = 0;
  std::string digits;     ///< of its size, spelled plainly
  char decimal = 0;       ///< the point or comma that starts its fraction, if any
  char group = 0;         ///< the point or comma that parts its thousands, if any
  bool doubtful = false;  ///< its decimal mark could part thousands instead, as in 1,250
};

/// A finite number, such as -3,5 or 1.5E+03 or 1 234.5 or 1.234,5.
std::optional<Spelling> read_numeral(std::string_view cell);

}  // namespace appell::text
