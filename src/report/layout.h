// What the text and LaTeX reports share: the parts of a derivation in order, and the breaking of long lines.
#pragma once

#include "appell/results.h"

namespace appell::report {

/// With steps, the worked solution; else the method's quantities. Then the equations, and what completes them.
std::vector<Step> sections(const Derivation& derivation);

/// Cuts an expression before the signs of its outermost sum, into pieces of about `width`. A piece that is still too
/// long is cut within plain brackets too, but never within a group of LaTeX.
std::vector<std::string> break_sum(const std::string& expression, std::size_t width);

}  // namespace appell::report
