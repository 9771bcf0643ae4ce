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
  SparseRows jacobian;
  std::vector<Origin> origins;
  bool linear = false;

  void add(Expr residual, Origin origin);

 private:
  algebra::Columns columns_;  // of the variables, once there is a residual
};

/// Whether a system [H Aᵀ; A 0] of so many unknowns and entries is solved sooner by a sparse factorization.
bool suits_sparse(const SparseRows& H, const SparseRows& A);

struct Residual {
  Exprs state, rates;         ///< y, and y' in t, y and z
  std::vector<Level> levels;  ///< positions, velocities, and so on
  Exprs x, mu;

  /// If these are given, they solve G = 0, and the members below are empty.
  std::optional<ExplicitDynamics> solved;
  Exprs balance, constraints;  ///< G: one row for each x, and one for each μ
  /// ∂G/∂z is [H Aᵀ; A 0], without the servos. H is left empty where it is a large and full one, and `mass` serves.
  SparseRows H, A;
  Exprs inertias;                    ///< the diagonal of H, or a bound on it
  std::optional<MassOperator> mass;  ///< H⁻¹, where H is a mass matrix that is large and may be regular
  std::vector<IdleSpin> idle;        ///< the balance and H hold these
  bool nonlinear = false;
  int servos = 0;
  /// For each input, ∂/∂u of the other balances and the constraints; then for each servo, ∂e/∂(other x, μ, u).
  ExprMatrix border;

  /// H, formed if it has to be.
  [[nodiscard]] ExprMatrix whole_H() const;
};

/// Only the state and its levels: enough to assemble.
Residual make_levels(System& system);

/// From a method's own equations, or with none from the recursions. `may_solve` allows explicit accelerations.
/// It has the servos that the system has settled.
Residual make_residual(System& system, const Method* method, bool may_solve);

/// M Δv + Aᵀ Λ and A Δv, for the jump of the velocities under an impulse. It has no state, and its x is Δv.
Residual make_impulse_residual(System& system);

}  // namespace appell::mechanics
