// Turns contacts in a given state into constraints and loads, so that the model has smooth equations.
#pragma once

#include "model/model.h"

namespace appell::model {

/// Moves these contacts among the held ones. A gap or a slip that is held at 0 becomes a constraint, whose multiplier
/// is the contact's force.
void hold_contacts(Model& model, const ContactModes& modes);

/// The mode that formulas give a contact if none is named: a tie as it starts, dry friction sliding, and the rest open.
ContactMode plain_mode(const Model& model, const Contact& contact);

/// The same for every contact.
ContactModes plain_modes(const Model& model);

/// From settings such as `floor=stuck` or `base[2]=sliding+`. A contact that none names is left out.
ContactModes modes_named(const Model& model, const std::vector<std::string>& settings);
/// As settings and lists name a point.
std::string name_of(const Contact& contact, int point);

/// For code that solves for the contacts itself. Their forces and then their states become the last inputs: for each
/// point a normal force and its friction; and for each, 0 if it is open, ±1 if it slides, 2 if it sticks and 3 if it
/// lies beyond its gap. The contacts are returned, and the model keeps none.
std::vector<Contact> expose_contacts(Model& model);

/// Of the force that opposes a slip, for a unit of its size.
Exprs opposing(const Contact::Point& point, const ContactMode::Point& mode);
/// What must stay above 0 while a held point keeps its mode, each with the name that it has after the contact's.
std::vector<std::pair<std::string, Expr>> conditions_of(const Contact& contact, const Contact::Point& point,
                                                        const ContactMode::Point& mode);

/// Makes these values, one for each position, the guesses of those that are not held.
void guess_positions(Model& model, const std::vector<double>& positions);

/// An effort that reads a multiplier or a reaction becomes an input, which a servo keeps equal to it.
void serve_implicit_loads(Model& model);

}  // namespace appell::model
