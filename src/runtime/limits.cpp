#include "runtime/limits.h"

#include <fmt/core.h>

#include "mechanics/table_limits.h"

namespace appell::runtime {

namespace {

using namespace algebra;

/// Above 0 where it holds.
Expr margin_of(const model::Assumption& assumption, mechanics::System& system, Workspace& workspace) {
  constexpr Tiers allowed = tiers(Tier::time, Tier::position, Tier::velocity, Tier::state, Tier::input);
  const Expr gap =
      workspace.with_inputs(system.kinematics.resolve(assumption.gap, allowed, assumption.span, "an assumption"));
  return assumption.strict ? gap : gap + real(std::numeric_limits<double>::min());
}

/// Those of its symbols that the user can set.
Exprs symbols_in(const model::Assumption& assumption, mechanics::System& system) {
  const Exprs written = symbols_of(assumption.gap);
  const bool is_plain = std::ranges::none_of(written, [](Expr e) { return e.reads(tiers(Tier::waiting)); });
  return is_plain ? written : symbols_of(system.kinematics.resolve(assumption.gap));
}

}  // namespace

void check_assumptions(mechanics::System& system, Workspace& workspace) {
  Evaluator value(workspace.reader());
  for (const model::Assumption& assumption : system.model.assumptions) {
    const Expr margin = margin_of(assumption, system, workspace);
    if (workspace.reads_unknowns(margin) || value(margin) > 0) continue;
    std::vector<std::string> values;
    for (const Expr symbol : symbols_in(assumption, system))
      values.push_back(fmt::format("{} = {:g}", symbol.symbol().text(), value(system.kinematics.resolve(symbol))));
    throw system.model.sources.error(
        assumption.span, "the start breaks this assumption" + (values.empty() ? "" : ", with " + text::listed(values)),
        "start within it, or remove it");
  }
}

Limits::Limits(mechanics::System& system, Workspace& workspace, Of scope)
    : model_(system.model), workspace_(&workspace) {
  if (scope == Of::motion) limits_ = mechanics::table_limits(system, [&](Expr e) { return workspace.with_inputs(e); });
  for (const model::Assumption& assumption :
       scope == Of::assumptions ? model_.assumptions : std::vector<model::Assumption>()) {
    const Expr margin = margin_of(assumption, system, workspace);
    if (!margin.reads(all_tiers & ~tiers(Tier::parameter, Tier::branch))) continue;
    std::vector<std::string> names;
    for (const Expr symbol : symbols_in(assumption, system)) names.push_back(symbol.symbol().text());
    limits_.push_back(
        {assumption.span, margin, "the run leaves this assumption on " + text::listed(names),
         "Its numbers follow the model as it is written, but the formulas that Appell prints no longer hold"});
  }
  for (const model::Limit& limit : scope == Of::assumptions ? std::vector<model::Limit>() : model_.limits)
    limits_.emplace_back(limit).margin = workspace.with_inputs(system.kinematics.resolve(limit.margin));
  std::erase_if(limits_, [&](const model::Limit& limit) { return workspace.reads_unknowns(limit.margin); });
  for (const model::Limit& limit : limits_) margins_.push_back(limit.margin);
  if (!margins_.empty()) routine_ = workspace.compile(margins_);
}

const model::Limit* Limits::passed() {
  if (limits_.empty()) return nullptr;
  const double* margin = routine_(workspace_->values.data());
  for (const model::Limit& limit : limits_) {
    if (*margin++ <= 0) return &limit;
  }
  return nullptr;
}

void Limits::check(const std::string& when) {
  if (const model::Limit* limit = passed())
    throw model_.sources.error(limit->span, fmt::format("{} {}", limit->cause, when), limit->cure,
                               Error::Kind::computation);
}

}  // namespace appell::runtime
