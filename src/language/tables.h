#pragma once

#include <set>

#include "language/scope.h"

namespace appell::language {

/// `table road(file = …, x = …, y = …, interpolate = …)` declares a function, and so does one with lists for x and y.
/// `frozen` gets the parameters that those lists read.
void read_table(const Statement& statement, Scope& scope, model::Model& model, const text::Notify& notify,
                std::set<std::string>& frozen);

/// An argument less the table's origin, with the large terms taken together first, so that the small keep their digits.
Expr from_origin(const algebra::Table& table, Expr x);

}  // namespace appell::language
