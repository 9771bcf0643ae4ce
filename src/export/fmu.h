// A plan as a Functional Mock-up Unit of FMI 2.0, for model exchange and co-simulation.
#pragma once

#include "export/plan.h"

namespace appell::exporting {

/// The bytes of the archive, from a plan made for an FMU. `name` is an identifier. Without a C compiler it holds the
/// source alone, and says so.
std::string to_fmu(const Plan& plan, const std::string& name, const text::Notify& notify);

}  // namespace appell::exporting
