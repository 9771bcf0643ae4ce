#include "runtime/gauges.h"

#include <algorithm>

#include "model/fields.h"

namespace appell::runtime {

using namespace algebra;

Peaks::Peaks(mechanics::System& system, Workspace& workspace, const Exprs& wanted) : workspace_(&workspace) {
  const Exprs read = symbols_of(wanted, tiers(Tier::datum));
  for (const model::Flexible& body : system.model.flexibles) {
    if (std::find_first_of(read.begin(), read.end(), body.peak.begin(), body.peak.end()) == read.end()) continue;
    const auto resolved = [&](Expr e) { return workspace.with_inputs(system.kinematics.resolve(e)); };
    bodies_.emplace_back(&body, workspace.compile(each(resolved, body.amplitudes)));
    for (const Expr symbol : body.peak) workspace.place(symbol);
  }
}

void Peaks::find() {
  for (auto& [body, routine] : bodies_) {
    const model::Fields& fields = *body->fields;
    const double* amplitudes = routine(workspace_->values.data());
    std::pair<double, std::size_t> worst;
    for (std::size_t node = 0; node < fields.nodes.size(); ++node)
      worst = std::max(
          worst, {model::mises_squared(model::superposed<6>(fields.stresses, node, amplitudes, fields.count)), node});
    for (std::size_t k = 0; k < body->peak.size(); ++k)
      (*workspace_)[body->peak[k]] = fields.stresses[worst.second * body->peak.size() + k];
  }
}

}  // namespace appell::runtime
