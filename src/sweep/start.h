// Puts a compiled model at the start of one run after another.
#pragma once

#include "runtime/compiled_model.h"
#include "sweep/job.h"

namespace appell::sweep {

class Starter {
 public:
  /// Throws if the model's numbers are wrong whatever the parameters.
  Starter(runtime::CompiledModel& compiled, const text::Notify& notify, StarterMaker make = nullptr);
  void attach(runtime::CompiledModel& compiled);

  /// Checks and assembles as `simulate` does, or throws.
  void start(const Vector& parameters, const text::Notify& notify);
  /// At a sound start. If the model has nothing to assemble, compiles its initial values.
  void prepare();
  /// Takes those, where they are compiled and the start is plainly sound; and else does as `start`.
  void start_quickly(const Vector& parameters, const text::Notify& notify);
  /// Makes the compiled model what it was at a start that it has had before.
  void recall(const Vector& parameters, const Vector& start);

 private:
  bool takes_compiled_start(const Vector& parameters);

  runtime::CompiledModel* compiled_;
  StarterMaker make_;
  runtime::CompiledModel::Starter assemble_ = runtime::assemble;
  bool checks_vary_;
  jit::Routine state_, pivots_;
  Vector least_pivots_;
};

}  // namespace appell::sweep
