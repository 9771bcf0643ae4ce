// What a system conserves, and whether its velocity constraints are integrable.
#pragma once

#include "algebra/evaluate.h"
#include "mechanics/system.h"

namespace appell::mechanics {

/// Random states that satisfy the constraints, with arbitrary inputs.
using States = std::vector<algebra::Values>;

/// Whether an expression is 0 at every one of the states, on every branch of any switch.
bool vanishes_at(const States& states, Expr e);

struct Cyclic {
  Expr coordinate, momentum;
  bool conserved = false;  ///< no load and no constraint acts on it
};

/// The coordinates that L = T − V does not read.
std::vector<Cyclic> cyclic_coordinates(System& system, const States& states);

struct EnergyIntegral {
  Expr value;              ///< Jacobi's Σ v ∂T/∂v − T + V
  bool is_energy = false;  ///< it equals T + V
  bool conserved = false;
};

/// dH/dt = Q·v − ∂L/∂t − λᵀA v, where Q is the force that has no potential.
EnergyIntegral energy_integral(System& system, const States& states);

/// Frobenius's test of the rows of order 1: whether dω(v, δq) = 0 for each row's form ω, on all the motions and
/// displacements that the rows of order 0 and 1 allow. Nothing, if there is no such row or one is nonlinear.
std::optional<bool> is_integrable(System& system, const States& states);

}  // namespace appell::mechanics
