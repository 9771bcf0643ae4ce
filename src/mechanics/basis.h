// The independent variables of a formalism, and the velocities in terms of them.
#pragma once

#include "algebra/evaluate.h"
#include "mechanics/system.h"

namespace appell::mechanics {

struct Basis {
  Exprs speeds;           ///< u: declared speeds, or velocities that stand for themselves
  Exprs meanings;         ///< each in the velocities
  ExprMatrix directions;  ///< for each u, its column of h = ∂v/∂u: one virtual displacement
  /// The other velocities and accelerations, in u and u', as far as the constraints give them in closed form.
  std::map<Expr, Expr> rates, accelerations;
  /// Speeds that are the left sides of constraints, and so are 0; and the velocities before that is put in.
  Exprs vanishing;
  std::map<Expr, Expr> free_rates;
  bool gives_accelerations = true;
  int rank = 0;  ///< of the constraints that went into it

  /// hᵀx.
  [[nodiscard]] Exprs project(const Exprs& x) const;
  /// Sets the vanishing speeds and their rates to 0.
  [[nodiscard]] algebra::Rewriter restrictor() const;
  /// Puts in `rates` and `accelerations`.
  [[nodiscard]] algebra::Rewriter eliminator() const;
};

/// Every velocity stands for itself, and the constraints are left to multipliers or to a solver.
Basis free_basis(const System& system);

/// Declared speeds come first, then the `wanted` velocities, then those that pivoting at `state` leaves. Without
/// `constrained` there are as many speeds as velocities, and the left sides of linear constraints follow any declared
/// ones, as Hamel has it. Gives nothing where the wanted ones are not independent at that state.
std::optional<Basis> choose_basis(System& system, const Exprs& wanted, const algebra::Values& state, bool constrained);

/// The same among the velocities alone, whatever speeds the model declares.
std::optional<Basis> choose_velocities(System& system, const Exprs& wanted, const algebra::Values& state);

/// The rates that the equations of motion do not give, each after its name; and if asked, what the other speeds mean.
std::vector<std::pair<Expr, Expr>> kinematic_equations(System& system, const Basis& basis, bool with_speeds);

}  // namespace appell::mechanics
