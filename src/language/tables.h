#pragma once

#include "language/scope.h"

namespace appell::language {

/// `table road(file = …, x = …, y = …, interpolate = …)` declares a function.
void read_table(const Statement& statement, Scope& scope, model::Model& model, const text::Notify& notify);

/// An argument less the table's origin, with the large terms taken together first, so that the small keep their digits.
Expr from_origin(const algebra::Table& table, Expr x);

}  // namespace appell::language
