#include "api/holding.h"

#include "model/smooth.h"

namespace appell {
namespace {

model::ContactModes modes_at_start(Model::Data& data) {
  const text::Notify silent = [](const std::string&) {};
  const std::unique_ptr<runtime::CompiledModel> compiled =
      runtime::CompiledModel::build(data.sampled(), nullptr, {false, false}, silent);
  numerics::Vector y = compiled->start;
  const model::ContactModes modes = compiled->contacts.modes();
  const runtime::Contacts::Outcome outcome = compiled->contacts.settle(0, y, std::nullopt, silent);
  for (const auto& [number, what] : outcome.changes) {
    const model::Contact& contact = compiled->system.model.contacts[number];
    if (outcome.impulses == 0 || contact.kind == model::Contact::Kind::bounce) continue;
    throw compiled->system.model.sources.error(
        contact.span, describe(contact) + " takes an impact at the start, so it has no state to hold",
        "give the rates after it as initial values; 'eval' finds them");
  }
  return modes;
}

}  // namespace

Held Held::as_named(Model::Data& data, const std::vector<std::string>& states, bool all) {
  const model::Model& model = data.reader->model();
  model::ContactModes modes;
  {
    const algebra::Graph::Use use(data.graph);
    modes = modes_named(model, states);
    for (auto& [number, mode] : plain_modes(model)) {
      if (all || model.contacts[number].kind == model::Contact::Kind::tie) modes.try_emplace(number, std::move(mode));
    }
  }
  return {data, modes.empty() ? nullptr : data.variant({}, {}, {modes})};
}

Held Held::as_found(Model::Data& data, bool at_equilibrium) {
  if (data.reader->model().contacts.empty()) return {data, nullptr};
  analysis::Rest rest;
  {
    const algebra::Graph::Use use(data.graph);
    rest = at_equilibrium ? analysis::find_rest(data.sampled(), {}, {}) : analysis::Rest{modes_at_start(data)};
  }
  return {data, data.variant({}, {}, rest)};
}

}  // namespace appell
