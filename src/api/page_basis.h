#pragma once

#include "appell/appell.h"
#include "report/page.h"

namespace appell {

/// The model's text, parameters and notes.
report::PageData bare_page(Model& model, const std::string& summary);

/// What every page holds: those, and the model's equations by each method while they are
/// short. The derivation that is `asked` for comes first, however long it is. For the rest it says why not.
report::PageData page_basis(Model& model, const std::string& summary,
                            const std::optional<DeriveOptions>& asked = std::nullopt);

/// Adds those equations to a bare page.
void add_derivations(Model& model, report::PageData& page, const std::optional<DeriveOptions>& asked = std::nullopt);

}  // namespace appell
