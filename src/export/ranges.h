// The ranges of the parameters, as exported code checks them.
#pragma once

#include "algebra/evaluate.h"
#include "mechanics/residual.h"

namespace appell::exporting {

struct Margin {
  algebra::Expr value;  ///< it may not be negative
  std::string breach;   ///< the message where it is
};

/// Of masses, inertias and the model's bounds. Those that read the state are of no use to a check of parameters, but
/// the kinetic energy is taken at the `start`.
std::vector<Margin> margins_of(mechanics::System& system, const algebra::Values& start);

/// Those of the parameters' values that keep each constraint's order and each servo's as they were at the `states`.
std::vector<Margin> margins_of_orders(mechanics::System& system, const std::vector<algebra::Values>& states);

/// The margin of a parameter that must keep its value, since the constraints' rank depends on it.
Margin margin_of_rank(algebra::Expr parameter, double value);

}  // namespace appell::exporting
