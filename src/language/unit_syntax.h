// Where a unit starts and ends among the tokens.
#pragma once

#include "language/syntax.h"

namespace appell::language {

/// Whether a unit starts at this token, which follows a value.
bool starts_unit(const std::vector<Token>& tokens, std::size_t at);

/// Reads the unit that starts at `at`, and moves that past it. The result is `value` in that unit.
Syntax parse_unit(Syntax value, const std::vector<Token>& tokens, std::size_t& at, const text::Sources& sources);

/// The same for what follows the `in` at `at`, which may be `1/s`. The result is 1 in that unit.
Syntax parse_conversion(const std::vector<Token>& tokens, std::size_t& at, const text::Sources& sources);

}  // namespace appell::language
