// The observer that warns where a given tolerance is too loose to keep an energy that the model conserves.
#pragma once

#include "runtime/machine.h"

namespace appell::simulation {

using namespace runtime;

class EnergyWatch {
 public:
  explicit EnergyWatch(Machine& machine);

  /// At each row, from the first. It warns once.
  void look(double t, const Vector& y, const text::Notify& notify);

 private:
  Program& program_;
  jit::Routine energies_;  // T and V, while there is something to watch
  std::optional<double> first_;
  double greatest_kinetic_ = 0;
};

}  // namespace appell::simulation
