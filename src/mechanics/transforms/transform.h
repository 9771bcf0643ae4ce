// Further forms of the equations of motion, in unknowns of their own: momenta, or the forces of the joints.
#pragma once

#include "mechanics/closed_form.h"
#include "mechanics/methods/method.h"
#include "mechanics/structure.h"

namespace appell::mechanics {

/// Each name with its formula.
using NamedValues = std::vector<std::pair<Expr, Expr>>;

struct Transformed {
  Exprs variables;            ///< what the equations are for
  Exprs equations;            ///< each is 0
  std::vector<Label> labels;  ///< of each equation, if they have any
  std::vector<Quantity> quantities;
  NamedValues momenta, canonical, kinematics;

  // What verifies it. Once the meanings of its own symbols are put in, equation i is the sum over j of weights[i][j]
  // times the inertia less the force on velocity j; and each pair of `kinematics` is an identity.
  SymbolValues meanings;
  ExprMatrix weights;
};

struct TransformInput {
  States states;  ///< on the constraints
  Exprs cyclic;   ///< the rates that Routh's method is to remove; if none, all that it can
};

struct Transform {
  std::string_view name, title;
  /// Throws if the model is not of the kind that it takes.
  Transformed (*derive)(System&, const TransformInput&, WorkedSteps&);
};

std::span<const Transform> all_transforms();
/// Null if there is none.
const Transform* transform_named(const std::string& name);

/// q′ = ∂H/∂p and p′ = −∂H/∂q + Q.
Transformed hamilton(System& system, const TransformInput& input, WorkedSteps& worked);
/// Lagrange's equations in R = L − Σ p q′, where the sum is over cyclic coordinates.
Transformed routh(System& system, const TransformInput& input, WorkedSteps& worked);
/// Ω a′ = ∂B/∂a + ∂R/∂t.
Transformed birkhoff(System& system, const TransformInput& input, WorkedSteps& worked);
/// D'Alembert's sums of forces and moments on each body, cut free at its joint.
Transformed free_body(System& system, const TransformInput& input, WorkedSteps& worked);

struct Verified {
  std::vector<std::string> names, disagreeing;
};

/// Tries each that takes the model against the recursive dynamics, at the states.
Verified verify(System& system, std::span<const Transform> transforms, const States& states);

}  // namespace appell::mechanics
