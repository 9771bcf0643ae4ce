// The `beam` statement.
#pragma once

#include "language/bodies.h"

namespace appell::language {

std::unique_ptr<Body> read_beam(const Statement& statement, Scope& scope, model::Model& model,
                                std::set<std::string>& frozen);

}  // namespace appell::language
