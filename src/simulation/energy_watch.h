// The observer that warns where a given tolerance is too loose to keep an energy that the model conserves.
#pragma once

#include "runtime/compiled_model.h"

namespace appell::simulation {

using namespace runtime;

class EnergyWatch {
 public:
  explicit EnergyWatch(CompiledModel& compiled);

  /// At each row, from the first. It warns once.
  void look(double t, const Vector& y, const text::Notify& notify);

 private:
  Workspace& workspace_;
  jit::Routine energies_;  // T and V, while there is something to watch
  std::optional<double> first_;
  double greatest_kinetic_ = 0;
};

}  // namespace appell::simulation
