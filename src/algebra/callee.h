// Functions that stay by name in formulas, as V(r) does, with their derivatives.
#pragma once

#include "algebra/traverse.h"

namespace appell::algebra {

/// The variables are symbols of the tier `bound`. Returns the callee's number.
int declare_callee(std::string name, const Exprs& variables, std::optional<Expr> definition);
Expr call_of(int callee, const Exprs& arguments);

// These take a node whose operation is `Op::call`.
const Callee& callee_of(Expr call);
Exprs call_arguments(Expr call);
/// The derivative by argument i.
Expr call_slope(Expr call, int i);
/// By the callee's definition.
Expr written_out(Expr call);

/// A call hides the parameters in its definition. This writes out each call that hides the variable, so that the
/// expression can be differentiated by it.
Expr showing(Expr variable, Expr e);

/// `V`; for a derivative `V''`, or with several variables `V.x.y`.
std::string callee_text(const Callee& callee);

}  // namespace appell::algebra
