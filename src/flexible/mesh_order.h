// Four-node tetrahedra lock: in bending they are several times too stiff. Those of ten nodes do not.
#pragma once

#include "flexible/mesh.h"

namespace appell::flexible {

/// If the cells are four-node tetrahedra, gives each edge a node at its middle. That node joins each set that holds
/// both of the edge's ends, so a set holds the same matter as before.
void raise_tetrahedra(Mesh& mesh);

}  // namespace appell::flexible
