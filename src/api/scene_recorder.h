// Takes the scene of a model, and snapshots of its runs.
#pragma once

#include "appell/scene.h"
#include "runtime/compiled_model.h"

namespace appell {

class SceneRecorder {
 public:
  explicit SceneRecorder(runtime::CompiledModel& compiled);

  [[nodiscard]] const Scene& scene() const { return scene_; }
  /// It lasts until the next.
  const Snapshot& operator()(double t, const numerics::Vector& y);

 private:
  void take_vectors(double t, const numerics::Vector& y);

  const model::Model& model_;
  const runtime::Workspace& workspace_;
  runtime::Observer observe_;
  Scene scene_;
  std::optional<runtime::Observer> observe_vectors_;
  Snapshot snapshot_;
};

}  // namespace appell
