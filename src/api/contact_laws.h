// The laws of a model's contacts, as `derive` prints them.
#pragma once

#include "api/formula_printer.h"

namespace appell {

/// For each point: its gap and its slip, and then what holds in each state that it may have.
void add_contact_laws(mechanics::System& system, FormulaPrinter& printer, std::vector<Step>& place);

}  // namespace appell
