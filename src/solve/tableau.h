// The coefficients of the explicit Runge–Kutta pairs.
#pragma once

#include "solve/linear.h"

namespace appell::solve {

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

}  // namespace appell::solve
