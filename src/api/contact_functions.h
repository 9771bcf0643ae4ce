// The compiled functions of a model whose contacts are in given states.
#pragma once

#include "api/data.h"
#include "appell/functions.h"

namespace appell {

/// The model's graph must be current.
class ContactFunctions {
 public:
  ContactFunctions(Model::Data& data, const NumericOptions& options);

  void evaluate(Functions::Kind kind, double t, numerics::Vector y, std::span<const int> given,
                Strided<double> results);
  std::vector<int> reset(double t, std::span<double> given);

 private:
  [[nodiscard]] std::vector<int> states() const;
  void impose(std::span<const int> given);
  numerics::Vector conditions();

  text::Notify notify_;
  std::unique_ptr<runtime::CompiledModel> compiled_;
  runtime::Observer observer_;
};

}  // namespace appell
