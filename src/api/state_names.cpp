#include "api/data.h"

namespace appell {

std::vector<std::string> Model::state_names() const {
  const algebra::Graph::Use use(data_->graph);
  const model::Model& model = data_->reader->model();
  std::vector<std::string> names;
  const auto add = [&](algebra::Expr symbol) { names.push_back(symbol.symbol().text()); };
  for (const algebra::Expr position : model.positions) add(position);
  for (const algebra::Expr velocity : model.velocities) add(velocity);
  for (const auto& speed : model.speeds) add(speed.symbol);
  for (const model::Variable& state : model.states) add(state.symbol);
  return names;
}

}  // namespace appell
