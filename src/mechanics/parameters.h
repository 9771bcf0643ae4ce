// The values of the parameters, for a system that keeps them as symbols.
#pragma once

#include "mechanics/kinematics.h"

namespace appell::mechanics {

/// Puts numbers in the place of the parameters that have values. Nothing is computed until it is first used.
class ParameterValues {
 public:
  ParameterValues(const model::Model& model, Kinematics& kinematics);
  ParameterValues(const ParameterValues&) = delete;
  ParameterValues& operator=(const ParameterValues&) = delete;
  ~ParameterValues() = default;

  Expr operator()(Expr e);

 private:
  Expr value_of(Expr e);

  const model::Model& model_;
  Kinematics& kinematics_;
  algebra::Rewriter rewrite_;
  bool started_ = false;
};

}  // namespace appell::mechanics
