// The coefficients of the explicit Runge–Kutta pairs (Dormand and Prince 1980; Hairer, Nørsett and Wanner 1993).
#pragma once

#include "numerics/linear.h"

namespace appell::numerics {

/// Of the coarse estimate of the error, beside the fine one.
constexpr double coarse_weight = 0.1;

struct Tableau {
  int error_order;
  double stability;  ///< where its region of stability ends on the negative real axis
  int stages;        ///< of a step. The last is at its end, and any rows of `a` beyond are for the dense output
  Vector c;
  std::vector<Vector> a;
  Vector error, coarse_error;  ///< the second, if any, tempers the first
  std::vector<Vector> dense;   ///< the weights of the dense output's terms from F₃ on
};

const Tableau& dormand_prince_5();
const Tableau& dormand_prince_8();

}  // namespace appell::numerics
