// What the text and LaTeX reports share: the parts of a derivation in order, and the breaking of long lines.
#pragma once

#include "appell/results.h"

namespace appell::report {

/// With steps, the worked solution; else the method's quantities. Then the equations, and what completes them.
std::vector<Step> sections(const Derivation& derivation);

/// Cuts an expression before the signs of its outermost sum, into pieces of about `width`. With `anywhere`, which
/// suits text, a piece that is still too long is cut within brackets too.
std::vector<std::string> break_sum(const std::string& expression, std::size_t width, bool anywhere);

}  // namespace appell::report
