// The statements `plane`, `contact` and `friction`, and what others need to add a contact.
#pragma once

#include "language/keys.h"

namespace appell::language {

void read_plane(const Statement& statement, Scope& scope, model::Model& model);
void read_contact(const Statement& statement, Scope& scope, model::Model& model);
void read_friction(const Statement& statement, Scope& scope, model::Model& model);

/// Gives it symbols for its forces. `index` follows their names, where a contact has several points.
model::Contact::Point& add_point(model::Contact& contact, Expr gap, const Exprs& slip, const std::string& index = "");
/// Adds the bounds of its coefficients too. Returns its number.
int add_contact(model::Model& model, model::Contact contact);
/// Lets a constraint be released and engaged. Returns the number of the contact that then stands for it.
int tie_of(model::Model& model, int constraint);

}  // namespace appell::language
