// Commands that need smooth equations take the model with each contact held in one state.
#pragma once

#include "api/data.h"

namespace appell {

/// A model, or the same with its contacts held. It makes its own graph the current one.
class Held {
 public:
  /// In the states that settings such as `floor=stuck` give. The others stay as they are, or if `all`, are plain.
  static Held as_named(Model::Data& data, const std::vector<std::string>& states, bool all);
  /// In the states that they have at the start, or at the equilibrium.
  static Held as_found(Model::Data& data, bool at_equilibrium);

  Model::Data& operator*() const { return own_ ? *own_ : given_; }
  Model::Data* operator->() const { return &**this; }

 private:
  Held(Model::Data& given, std::unique_ptr<Model::Data> own)
      : given_(given), own_(std::move(own)), use_((**this).graph) {}

  Model::Data& given_;
  std::unique_ptr<Model::Data> own_;
  algebra::Graph::Use use_;
};

}  // namespace appell
