// A solid is its cells, all of one material. A deck may hold more than that, and a result without it would be wrong.
#pragma once

#include "flexible/mesh_instance.h"

namespace appell::flexible {

/// Throws at the first card that makes or moves nodes, adds mass or stiffness, ties nodes, or gives a second material.
/// A distributing coupling only spreads a load, and gets a warning.
void refuse_omissions(const Deck& deck, const Instance& instance, const text::Notify& warn);
/// For a card that gives mass or stiffness to elements that are no cells.
Error omitted_elements(const Deck& deck, const Card& card);

}  // namespace appell::flexible
