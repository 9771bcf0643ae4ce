// What `derive` does to equations on request: `--small` and `--cancel`.
#pragma once

#include "algebra/assumptions.h"
#include "algebra/taylor.h"
#include "model/model.h"

namespace appell {

/// Cuts formulas off past a degree: in some coordinates together, with their derivatives, and in some parameters each
/// apart.
class Truncation {
 public:
  /// With no names, it does nothing.
  Truncation(const model::Model& model, const std::vector<std::string>& names, int order);

  /// An energy keeps one more degree in the coordinates, since its derivatives have one less.
  algebra::Expr operator()(algebra::Expr e, bool is_energy = false);

 private:
  int order_;
  algebra::Exprs parameters_;
  std::optional<algebra::Taylor> in_coordinates_;
  std::deque<algebra::Taylor> in_parameters_;
};

/// The equation less its common factor, as far as that is made of parameters and of what is assumed not to be 0. Its
/// coefficients are then whole and coprime, and its first term is positive. Nothing if it is too long to be factored.
std::optional<algebra::Expr> without_common_factor(algebra::Expr equation, algebra::Assumptions& assumptions);

}  // namespace appell
