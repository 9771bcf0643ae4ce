// Finds on which of its contacts a system rests. Statics can then take those as constraints.
//
// It first tries the contacts that touch at the guesses, and opens or closes one at a time. Where that fails, or moves
// a body that stands on something, it lets the system sink from rest again and again until it has settled.
#pragma once

#include "runtime/compiled_model.h"

namespace appell::analysis {

struct Rest {
  model::ContactModes modes;
  numerics::Vector positions = {};  ///< if there are any, they take the place of the guesses
};

/// The contacts that touch at the assembled positions. Those with friction stick.
Rest touching_contacts(mechanics::System& system, const numerics::Vector& varied);

/// `names` are those of the varied parameters that are unknowns. Throws as `Statics::solve` does.
Rest find_rest(mechanics::System& system, const std::vector<std::string>& names, const numerics::Vector& varied);

/// A system with its contacts held. It lies in the same graph as the other, and has the same symbols.
struct HeldSystem {
  HeldSystem(const mechanics::System& other, const Rest& rest);

  const model::Model model;
  mechanics::System system;
};

}  // namespace appell::analysis
