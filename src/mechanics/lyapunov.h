// Lyapunov's direct method, for a state of rest (Khalil 2002, chapter 4).
//
// Let V be 0 at the rest, and V′ its rate on the motion. If V is definite and V′ never has its sign, the rest is
// stable; and asymptotically so if V′ is definite. If V′ is definite and V takes its sign however near to the rest, the
// rest is unstable. In both, V′ need only be semidefinite where no motion but rest keeps it at 0 (Barbashin and
// Krasovskii), which the linear part may show.
#pragma once

#include "appell/results.h"
#include "mechanics/closed_form.h"
#include "mechanics/structure.h"

namespace appell::mechanics {

struct DirectMethod {
  Expr rate;  ///< in independent rates
  Lyapunov::Verdict verdict = Lyapunov::Verdict::undecided;
  std::string reason;
  /// For each Erugin function that is a parameter with no value, a choice that vanishes on the programme.
  std::vector<std::pair<Expr, Expr>> erugin;
};

struct Rest {
  SymbolValues formulas;
  algebra::Values numbers;
  States nearby;  ///< on the constraints
};

/// With no V, takes the energy. With `conserve` the Erugin functions are to make V′ = 0, and else V′ ≤ 0.
DirectMethod direct_method(System& system, std::optional<Expr> V, const Rest& rest, bool conserve);

}  // namespace appell::mechanics
