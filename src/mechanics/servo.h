// The inverse problem. A servo's programme is w = 0, and its input makes w⁽ᵏ⁾ = Φ, where Φ is the Erugin function and
// w⁽ᵏ⁾ is the lowest derivative that the state alone does not decide, whatever the servos' inputs are.
#pragma once

#include "mechanics/residual.h"
#include "mechanics/structure.h"

namespace appell::mechanics {

struct Programme {
  Exprs derivatives;  ///< w to w⁽ᵏ⁾; the last reads accelerations, multipliers or the servos' inputs
  Expr erugin;
};

/// The servos' inputs, in the order of the servos.
Exprs servo_inputs(const model::Model& model);
/// Whether its Erugin function is a parameter with no value: one that is still to be chosen.
bool is_left_open(const model::Model& model, const model::Servo& servo);
/// Writes out the inputs whose values read a servo's input.
algebra::Rewriter follower_inputs(System& system);

/// For each servo. `open` is the system's residual without servos, and the states satisfy its constraints.
/// Throws if no input reaches some w.
std::vector<Programme> programmes(System& system, const Residual& open, const States& states);

/// ∂G/∂(x, μ), with the constraints' rows first and the servos' last.
ExprMatrix slopes_by_unknowns(const Residual& residual);

/// The first servo whose equation adds nothing, at this state, to the dynamics and the servos before it.
std::optional<int> unsteered_servo(const Residual& residual, const algebra::Values& state);
/// Says that this servo's programme cannot be steered. `when` is as "at t = 1".
Error cannot_steer(const model::Model& model, int servo, const std::string& when, const std::string& cure,
                   Error::Kind kind = Error::Kind::input);

/// `servo 'cruise'`, or where it has no name, `the servo on line 4`.
std::string describe(const model::Servo& servo);

}  // namespace appell::mechanics
