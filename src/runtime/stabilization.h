// A term of y′ that is 0 on the constraints and pulls a state back to them, for integrators that do not project.
//
// Each level of constraints has residuals r, and their Jacobian J in the level's own variables. The term is −2 ω d, in
// which d is Newton's step of least norm, level after level: J d = r − (the change of r by the lower levels' steps).
// So each miss decays at the rate 2 ω (Ascher, Chin and Reich, Numer. Math. 67, 1994).
//
// Runge–Kutta and multistep methods keep a linear constraint exactly, so a run drifts only as the constraints turn, and
// ω is how fast they do: from each row g of J, |g′|/|g|, and the root of the like for the accelerations; and the same
// from the angles and other pure numbers that the constraints read. For a pendulum that is its own frequency, in any
// units. An integrator's steps must follow that rate anyway, so the term makes no model stiff.
#pragma once

#include "algebra/evaluate.h"
#include "mechanics/residual.h"

namespace appell::runtime {

/// One entry for each of the state's, in t, y and z. `start` gives the constraints' natural sizes.
algebra::Exprs stabilization(const mechanics::Residual& residual, algebra::Expr time, const algebra::Values& start);

}  // namespace appell::runtime
