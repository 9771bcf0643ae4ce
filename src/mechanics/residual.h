// Where every method ends: one residual G(t, y, z) = 0, with the state y and the unknowns z = (x, μ).
//
// Up to order 2, x holds the accelerations and μ the multipliers. Under a constraint of order m ≥ 3 the dynamic
// equations are differentiated m − 2 times: x is q⁽ᵐ⁾, μ is λ⁽ᵐ⁻²⁾, and the lower derivatives join the state.
// The servos' inputs u are the last of x, and their equations e the last of the balance.
#pragma once

#include "mechanics/articulated.h"
#include "mechanics/idle.h"
#include "mechanics/methods/method.h"
#include "mechanics/recursive.h"

namespace appell::mechanics {

/// The equations that one order of derivatives in the state must satisfy, the lower orders being given.
struct Level {
  struct Origin {
    std::string what;
    text::Span span;
    std::string cure = {};  ///< for a start that misses it, besides moving the start
  };

  Exprs variables;  ///< multipliers come last
  Exprs residuals;
  ExprMatrix jacobian;
  std::vector<Origin> origins;
  bool linear = false;

  void add(Expr residual, Origin origin);
};

/// Where a row of A is not 0, and what the row asks.
struct RowPattern {
  enum class Kind { equality };

  Kind kind = Kind::equality;
  std::vector<int> columns;
};

struct Residual {
  Exprs state, rates;         ///< y, and y' in t, y and z
  std::vector<Level> levels;  ///< positions, velocities, and so on
  Exprs x, mu;

  /// If these are given, they solve G = 0, and the members below are empty.
  std::optional<ExplicitDynamics> solved;
  Exprs balance, constraints;        ///< G: one row for each x, and one for each μ
  ExprMatrix H, A;                   ///< ∂G/∂z is [H Aᵀ; A 0], without the servos
  std::vector<RowPattern> patterns;  ///< of each row of A
  std::optional<MassOperator> mass;  ///< H⁻¹, where H is a mass matrix that is large and may be regular
  std::vector<IdleSpin> idle;        ///< the balance and H hold these
  bool nonlinear = false;
  int servos = 0;
  /// For each input, ∂/∂u of the other balances and the constraints; then for each servo, ∂e/∂(other x, μ, u).
  ExprMatrix border;
};

/// Only the state and its levels: enough to assemble.
Residual make_levels(System& system);

/// From a method's own equations, or with none from the recursions. `may_solve` allows explicit accelerations.
/// It has the servos that the system has settled.
Residual make_residual(System& system, const Method* method, bool may_solve);

/// M Δv + Aᵀ Λ and A Δv, for the jump of the velocities under an impulse. It has no state, and its x is Δv.
Residual make_impulse_residual(System& system);

}  // namespace appell::mechanics
