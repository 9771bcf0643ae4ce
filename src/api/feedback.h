// Closes the loop of a linear controller: u += −K (x − x₀), in the states of a linear model.
#pragma once

#include "appell/appell.h"
#include "model/model.h"

namespace appell {

/// The model's graph must be current. Throws if the gain does not fit the names, or the model lacks one of them.
void add_feedback(model::Model& model, const Feedback& feedback);

}  // namespace appell
