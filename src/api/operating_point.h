#pragma once

#include "analysis/equilibrium.h"
#include "analysis/linearization.h"
#include "api/data.h"

namespace appell {

/// A compiled model at its initial state or at its equilibrium, ready to be linearized. The system's graph must be
/// current.
class OperatingPoint {
 public:
  OperatingPoint(mechanics::System& system, const LinearizeOptions& options, text::Notify notify,
                 const numerics::Vector& varied, bool with_outputs);

  /// Names the inputs that read the state, unless the model was given a `Feedback` and so is meant to be closed.
  void note_feedback(const LoadOptions& options);
  /// To other values of the varied parameters. It compiles nothing.
  void move(const numerics::Vector& varied);
  analysis::LinearModel linearize();

  std::unique_ptr<runtime::CompiledModel> compiled;
  std::optional<runtime::Observer> observer;
  std::vector<runtime::Reading> outputs;
  std::optional<analysis::Linearizer> linearizer;

 private:
  runtime::CompiledModel::Starter starter(const numerics::Vector& varied);

  mechanics::System& system_;
  text::Notify notify_;
  std::optional<analysis::Statics> statics_;
};

}  // namespace appell
