// Shapes, to be drawn or to give a body its mass.
#pragma once

#include "language/keys.h"

namespace appell::language {

/// The keys that `add_body` reads.
std::vector<std::string> mass_keys();
/// Adds the mass that rides on the frame that the model gains next, and its shape.
void add_body(const Keys& keys, const std::string& name, text::Span span, Scope& scope, model::Model& model,
              const text::Notify& notify);
/// A shape with no mass.
void read_draw(const Statement& statement, Scope& scope, model::Model& model);

}  // namespace appell::language
