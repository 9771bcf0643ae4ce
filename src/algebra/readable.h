// The readable form: expanded, cancelled and arranged where that is cheap, and else with named definitions.
#pragma once

#include <functional>

#include "algebra/formula.h"

namespace appell::algebra {

struct Readable {
  std::vector<Formula> formulas;
  std::vector<std::pair<std::string, Formula>> definitions;  ///< each may use those before it
};

/// A part that may be printed by a name that says what it is.
struct NamedPart {
  std::string name;
  Expr value;
  bool is_users = false;  ///< the model's own name stays wherever it saves much; ours only where expanding fails
};

/// The expressions share their definitions, whose names are none of their symbols'. `parts` is asked only at need.
Readable make_readable(const Exprs& expressions, const std::function<std::vector<NamedPart>()>& parts = nullptr);
/// Each expression on its own feet, or null where it would need definitions. The first are the first to be expanded.
std::vector<Formula> closed_forms(const Exprs& expressions);

}  // namespace appell::algebra
