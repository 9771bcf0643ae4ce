// What a command reports of a model.
#pragma once

#include "mechanics/system.h"

namespace appell::runtime {

/// A reported scalar or vector.
struct Reading {
  std::string name;
  algebra::Exprs values;
  std::optional<text::Span> span;  ///< of an output
};

/// Coordinates, rates, speeds, states, inputs and outputs; and if asked, the derivatives that the dynamics gives.
std::vector<Reading> readings_of(mechanics::System& system, bool with_accelerations);

/// Their values, in order.
algebra::Exprs components(const std::vector<Reading>& readings);

}  // namespace appell::runtime
