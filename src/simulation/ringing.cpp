#include "simulation/ringing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace appell::simulation {

void note_ringing(const CompiledModel& compiled, const Vector& rates, double h, const text::Notify& notify) {
  const model::Model& model = compiled.system.model;
  const Exprs& state = compiled.residual.state;
  const model::Flexible* culprit = nullptr;
  Expr mode;
  double most = 0;
  for (const model::Flexible& body : model.flexibles) {
    for (const model::Flexible::Mode& each : body.modes) {
      const double acceleration =
          std::abs(rates[std::find(state.begin(), state.end(), prime(each.eta)) - state.begin()]);
      if (acceleration > most) std::tie(culprit, mode, most) = std::tuple(&body, each.eta, acceleration);
    }
  }
  if (culprit == nullptr) return;
  const model::Frame& frame = model.frames[culprit->frame];
  notify(model.sources.warning(
      frame.span,
      fmt::format("the run takes steps of only {:.2g}, while '{}' vibrates, most of all in {}. Unless that is what "
                  "you study, give it some 'damping' or fewer '{}', or start from its equilibrium",
                  h, frame.name, mode.symbol().name, culprit->is_rod ? "elements" : "modes")));
}

}  // namespace appell::simulation
