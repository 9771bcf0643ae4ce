// The readable form: expanded, cancelled and arranged where that is cheap, and else with named definitions.
#pragma once

#include "algebra/formula.h"

namespace appell::algebra {

struct Readable {
  std::vector<Formula> formulas;
  std::vector<std::pair<std::string, Formula>> definitions;  ///< each may use those before it
};

/// The expressions share their definitions, whose names are none of their symbols'.
Readable make_readable(const Exprs& expressions);
/// Each expression on its own feet, or null where it would need definitions. The first are the first to be expanded.
std::vector<Formula> closed_forms(const Exprs& expressions);

}  // namespace appell::algebra
