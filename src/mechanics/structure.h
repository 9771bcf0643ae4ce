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
  bool struck = false;     ///< a bounce or a blow may change it
};

/// The coordinates that L = T − V does not read.
std::vector<Cyclic> cyclic_coordinates(System& system, const States& states);

/// Throws, and says why, unless the momentum of this rate is among those that are conserved.
void require_conserved_momentum(System& system, const States& states, Expr rate);

/// Jacobi's Σ v ∂L/∂v − L, which is T + V in most models. V counts in the potential of each load that has one, unless
/// the loads do no work as they are.
struct EnergyBalance {
  Expr energy;
  std::optional<Expr>
      power;  ///< its rate on the motion, where that follows from the loads alone. It may read multipliers
};

EnergyBalance energy_balance(System& system, const States& states);

/// What is conserved between bounces. V counts in the potential of each load that has one, however it is written.
struct EnergyIntegrals {
  std::optional<Expr> energy;  ///< T + V
  std::optional<Expr> jacobi;  ///< Σ v ∂T/∂v − T + V, where that differs
  bool struck = false;         ///< a bounce may change them
};

/// For Jacobi's H, dH/dt = Q·v − ∂L/∂t − λᵀA v, where Q is the force that has no potential. Each term is shown to be 0
/// with the parameters as symbols where it can be, so that the verdict is the same in all units.
EnergyIntegrals energy_integrals(System& system, const States& states);

/// Frobenius's test of the rows of order 1: whether dω(v, δq) = 0 for each row's form ω, on all the motions and
/// displacements that the rows of order 0 and 1 allow. Nothing, if there is no such row or one is nonlinear.
std::optional<bool> is_integrable(System& system, const States& states);

}  // namespace appell::mechanics
