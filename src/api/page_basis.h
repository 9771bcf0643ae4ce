#pragma once

#include "appell/appell.h"
#include "report/page.h"

namespace appell {

/// What every page holds: the model's text, parameters and notes, and its equations by each method while they are
/// short. The derivation that is `asked` for comes first, however long it is. For the rest it says why not.
report::PageData page_basis(Model& model, const std::string& summary,
                            const std::optional<DeriveOptions>& asked = std::nullopt);

}  // namespace appell
