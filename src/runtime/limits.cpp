#include "runtime/limits.h"

#include <fmt/core.h>

#include "mechanics/table_limits.h"

namespace appell::runtime {

Limits::Limits(mechanics::System& system, Workspace& workspace, Of scope)
    : model_(system.model), workspace_(&workspace) {
  if (scope == Of::motion) limits_ = mechanics::table_limits(system, [&](Expr e) { return workspace.with_inputs(e); });
  for (const model::Limit& limit : model_.limits)
    limits_.emplace_back(limit).margin = workspace.with_inputs(system.kinematics.resolve(limit.margin));
  std::erase_if(limits_, [&](const model::Limit& limit) { return workspace.reads_unknowns(limit.margin); });
  for (const model::Limit& limit : limits_) margins_.push_back(limit.margin);
  if (!margins_.empty()) routine_ = workspace.compile(margins_);
}

void Limits::check(const std::string& when) {
  if (limits_.empty()) return;
  const double* margin = routine_(workspace_->values.data());
  for (const model::Limit& limit : limits_) {
    if (*margin++ <= 0)
      throw model_.sources.error(limit.span, fmt::format("{} {}", limit.cause, when), limit.cure,
                                 Error::Kind::computation);
  }
}

}  // namespace appell::runtime
