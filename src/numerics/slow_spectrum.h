// The eigenvalues of least size of a large system, by subspace iteration on (J − σ E)⁻¹E (Saad 2011, chapters 5 and 8).
// A block of vectors finds a repeated eigenvalue as often as it occurs, which a single Krylov sequence may not.
#pragma once

#include <optional>

#include "numerics/sparse.h"
#include "numerics/spectrum.h"

namespace appell::numerics {

/// E y′ = J y, where E is 1 on the diagonal for each state, and 0 for the further unknowns that follow those.
struct Pencil {
  std::vector<SparseMatrix> copies;  ///< J, and then J with other rounding errors
  Vector units;                      ///< of each state, with time in any unit
  std::vector<int> orders;           ///< how many times each state is a derivative in time
  int finite = 0;                    ///< how many eigenvalues there are
  double pace = 1;                   ///< the size of some eigenvalue, roughly
};

struct Eigenpair {
  Complex value;
  std::vector<Complex> vector;  ///< of the states
};

/// The slowest first, with the upper one of each pair, and no zeros. A real part within its error is 0. There are fewer
/// only if the system has no more. Nothing, if they lie too close to others to be told apart, or are lost in rounding.
/// If it `persists`, it then tries larger blocks first.
std::optional<std::vector<Eigenpair>> slowest_eigenpairs(const Pencil& pencil, int count, bool persists);

}  // namespace appell::numerics
